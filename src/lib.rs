//! A GPU physics engine for web pages, with a native build that runs the same kernels on CUDA.

mod error;
pub mod formats;
mod nbody;
mod parallel;
pub mod reference;
pub mod scene;

pub use error::{Error, Result};
pub use nbody::CpuParticles;
