//! CUDA C++ to machine code, through NVRTC.

use std::ffi::{CStr, CString};

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;

use crate::{Error, Result};

/// WGSL promises no more accuracy than fast math gives.
const OPTIONS: [&str; 4] = ["--std=c++17", "--use_fast_math", "--device-as-default-execution-space", "-w"];

pub(super) fn check_present() -> Result<()> {
    // SAFETY: this only loads the library. cudarc would panic at the first call without it.
    if unsafe { sys::is_culib_present() } {
        return Ok(());
    }
    Err(Error::device(
        "CUDA's run-time compiler was not found (libnvrtc): install the CUDA toolkit, or the Python package \
         nvidia-cuda-nvrtc, and put its lib folder on LD_LIBRARY_PATH",
    ))
}

/// As [`compile`], unless an earlier run has done it.
pub(super) fn compile_once(name: &str, source: &str, capability: (i32, i32)) -> Result<Vec<u8>> {
    let Some(folder) = dirs::cache_dir() else { return compile(name, source, capability) };
    let (mut major, mut minor) = (0, 0);
    // SAFETY: NVRTC only writes the two numbers.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result().map_err(Error::device)?;
    let recipe = format!("NVRTC {major}.{minor} for {capability:?} with {OPTIONS:?}\n{source}");
    super::cache::cached(&folder.join("orbweft/cuda"), &recipe, || compile(name, source, capability))
}

/// Compiles to a cubin, which any driver of NVRTC's major version loads. PTX would need a driver as new as NVRTC.
fn compile(name: &str, source: &str, (major, minor): (i32, i32)) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::device(format!("NVRTC could not compile {name}: {cause}"));
    let source = CString::new(source).map_err(|error| failed(&error))?;
    let architecture = format!("--gpu-architecture=sm_{major}{minor}");
    let options = [&[&architecture[..]][..], &OPTIONS].concat();
    let program = Program(result::create_program(&source, None).map_err(|error| failed(&error))?);
    program.compile(&options).map_err(|error| failed(&format!("{error}\n{}", program.log())))
}

struct Program(sys::nvrtcProgram);

impl Program {
    fn compile(&self, options: &[&str]) -> Result<Vec<u8>, NvrtcError> {
        // SAFETY: the program is live, and the binary has the size that NVRTC asked for.
        unsafe {
            result::compile_program(self.0, options)?;
            let mut size = 0;
            sys::nvrtcGetCUBINSize(self.0, &mut size).result()?;
            let mut binary = vec![0u8; size];
            sys::nvrtcGetCUBIN(self.0, binary.as_mut_ptr().cast()).result()?;
            Ok(binary)
        }
    }

    fn log(&self) -> String {
        // SAFETY: the program is live.
        let log = unsafe { result::get_program_log(self.0) }.unwrap_or_default();
        CStr::from_bytes_until_nul(bytemuck::cast_slice(&log)).unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the program.
        unsafe { result::destroy_program(self.0) }.ok();
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::super::emit::translate;

    #[test]
    fn nvrtc_compiles_every_kernel() {
        super::check_present().unwrap();
        crate::shaders::KERNELS.par_iter().for_each(|shader| {
            let overrides: Vec<_> = shader.overrides.iter().map(|name| (*name, 1.0)).collect();
            let translation = translate(shader.name, shader.wgsl, &overrides).unwrap();
            super::compile(shader.name, &translation.source, (9, 0)).unwrap_or_else(|error| panic!("{error}"));
        });
    }
}
