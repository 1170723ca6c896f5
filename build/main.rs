//! Links and validates every shader, and writes to `$OUT_DIR` the Rust that binds them and the Rust that reads a scene.

mod bindings;
mod link;
mod minify;
mod readers;
mod types;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use link::Shader;
use minify::Minifier;
use types::Types;

const ROOT: &str = "shaders";

fn main() {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for (name, code) in [("shaders.rs", shader_bindings()), ("readers.rs", scene_readers())] {
        let code = code.unwrap_or_else(|message| {
            eprintln!("{message}");
            std::process::exit(1)
        });
        std::fs::write(folder.join(name), code).expect("OUT_DIR is writable");
    }
}

/// Visits the files of one kind under a folder. An error gains the file's name.
fn each_file(root: &str, extension: &str, mut visit: impl FnMut(&Path) -> Result<(), String>) -> Result<(), String> {
    println!("cargo::rerun-if-changed={root}");
    for file in walkdir::WalkDir::new(root).sort_by_file_name() {
        let file = file.map_err(|error| error.to_string())?.into_path();
        if file.extension().is_some_and(|found| found == extension) {
            visit(&file).map_err(|message| format!("{}: {message}", file.display()))?;
        }
    }
    Ok(())
}

fn scene_readers() -> Result<String, String> {
    let mut code = String::new();
    each_file("src/scene", "rs", |file| {
        code += &readers::of(&std::fs::read_to_string(file).map_err(|error| error.to_string())?)?;
        Ok(())
    })?;
    Ok(code)
}

fn shader_bindings() -> Result<String, String> {
    let is_wasm = std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family.contains("wasm"));
    let (mut types, mut minifier) = (Types::default(), Minifier::default());
    let mut folders = BTreeMap::<String, String>::new();
    let mut kernels = String::new();
    each_file(ROOT, "wgsl", |file| {
        let Some(mut shader) = Shader::link(Path::new(ROOT), file)? else { return Ok(()) };
        if is_wasm {
            shader.wgsl = minifier.minify(&shader.wgsl)?;
        }
        *folders.entry(shader.path[0].clone()).or_default() += &bindings::of(&shader, &mut types)?;
        if shader.is_kernel() {
            kernels += &format!("<{}::{} as crate::gpu::Kernel>::SHADER,", shader.path[0], shader.type_name());
        }
        Ok(())
    })?;
    let mut code = types.definitions();
    for (folder, items) in folders {
        code += &format!("pub mod {folder} {{\n{items}}}\n");
    }
    Ok(code + &format!("#[cfg(test)] pub const KERNELS: &[&crate::gpu::Shader] = &[{kernels}];\n"))
}
