//! A GPU physics engine for web pages, with a native build that runs the same kernels on CUDA.

mod error;

pub use error::{Error, Result};
