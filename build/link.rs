//! Turns one shader file and its imports into plain, validated WGSL.

use std::path::Path;

use heck::ToUpperCamelCase;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use wesl::{ManglerKind, Wesl};

/// A file with an entry point, linked with its imports.
pub struct Shader {
    /// The folders and the file's stem.
    pub path: Vec<String>,
    pub wgsl: String,
    pub needs_subgroups: bool,
    pub module: naga::Module,
}

impl Shader {
    /// Gives `None` for a file that is only imported.
    pub fn link(root: &Path, file: &Path) -> Result<Option<Self>, String> {
        let text = std::fs::read_to_string(file).map_err(|error| error.to_string())?;
        if !["@compute", "@vertex", "@fragment"].iter().any(|stage| text.contains(stage)) {
            return Ok(None);
        }
        let stem = file.strip_prefix(root).expect("the file was found under the root").with_extension("");
        let path: Vec<String> = stem.iter().map(|part| part.to_string_lossy().into_owned()).collect();

        let wgsl = resolve_imports(root, &path)?;
        Ok(Some(Self { path, needs_subgroups: wgsl.contains("subgroup"), module: validate(&wgsl)?, wgsl }))
    }

    pub fn is_kernel(&self) -> bool {
        self.module.entry_points[0].stage == naga::ShaderStage::Compute
    }

    /// `nbody/tree/walk` is `TreeWalk`, in the module `nbody`.
    pub fn type_name(&self) -> String {
        self.path[1..].join("_").to_upper_camel_case()
    }
}

fn resolve_imports(root: &Path, path: &[String]) -> Result<String, String> {
    let module = format!("package::{}", path.join("::")).parse().map_err(|error| format!("{error}"))?;
    let mut linker = Wesl::new(root);
    linker.set_mangler(ManglerKind::None);
    Ok(linker.compile(&module).map_err(|error| error.to_string())?.to_string())
}

fn validate(source: &str) -> Result<naga::Module, String> {
    // In a loop, Chromium leaves such a variable with its value from the turn before.
    let is_nested_and_unset = |line: &&str| line.contains("        var ") && !line.contains('=');
    if let Some(line) = source.lines().find(is_nested_and_unset) {
        return Err(format!("`{}` is inside a block, so it needs an initial value", line.trim()));
    }
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::SUBGROUP)
        .validate(&module)
        .map_err(|error| error.emit_to_string(source))?;
    Ok(module)
}
