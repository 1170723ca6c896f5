//! Links and validates every shader, and writes the Rust that binds it to `$OUT_DIR/shaders.rs`.

mod bindings;
mod link;
mod types;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use link::Shader;
use types::Types;

const ROOT: &str = "shaders";

fn main() {
    println!("cargo::rerun-if-changed={ROOT}");
    match generate() {
        Ok(code) => {
            let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
            std::fs::write(folder.join("shaders.rs"), code).expect("OUT_DIR is writable");
        }
        Err(message) => {
            eprintln!("{message}");
            std::process::exit(1);
        }
    }
}

fn generate() -> Result<String, String> {
    let mut types = Types::default();
    let mut folders = BTreeMap::<String, String>::new();
    let mut kernels = String::new();
    for file in walkdir::WalkDir::new(ROOT).sort_by_file_name() {
        let file = file.map_err(|error| error.to_string())?.into_path();
        let in_file = |message| format!("{}: {message}", file.display());
        if file.extension().is_none_or(|extension| extension != "wgsl") {
            continue;
        }
        let Some(shader) = Shader::link(Path::new(ROOT), &file).map_err(in_file)? else { continue };
        *folders.entry(shader.path[0].clone()).or_default() += &bindings::of(&shader, &mut types).map_err(in_file)?;
        if shader.is_kernel() {
            kernels += &format!("<{}::{} as crate::gpu::Kernel>::SHADER,", shader.path[0], shader.type_name());
        }
    }
    let mut code = types.definitions();
    for (folder, items) in folders {
        code += &format!("pub mod {folder} {{\n{items}}}\n");
    }
    Ok(code + &format!("#[cfg(test)] pub const KERNELS: &[&crate::gpu::Shader] = &[{kernels}];\n"))
}
