//! Finding and choosing a device.

use super::{Gpu, WebGpu};
use crate::Result;

/// The interface through which a device runs kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// The browser's WebGPU, or wgpu on Vulkan, Metal or Direct3D.
    WebGpu,
    /// NVIDIA's driver. It needs the `cuda` feature.
    Cuda,
}

impl std::fmt::Display for Api {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(match self {
            Self::WebGpu => "webgpu",
            Self::Cuda => "cuda",
        })
    }
}

/// A device, and what it can do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The interface to it.
    pub api: Api,
    /// Its place among that interface's devices, fastest first.
    pub index: usize,
    /// What its driver calls it.
    pub name: String,
    /// Whether a CPU stands in for a GPU.
    pub software: bool,
    /// Whether kernels take their subgroup paths.
    pub subgroups: bool,
    /// The size of the largest buffer that a kernel can bind, in bytes.
    pub largest_buffer: u64,
    /// Work that is sure to take a small part of the two seconds after which Windows resets a GPU.
    pub(crate) operations_at_once: u64,
}

/// Which device to open. The default is the fastest, with all that it offers.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuOptions {
    /// The interface to use. By default CUDA where it works, and otherwise WebGPU.
    pub api: Option<Api>,
    /// The device's [`DeviceInfo::index`].
    pub index: usize,
    /// Takes the portable paths even where the device has subgroups.
    pub without_subgroups: bool,
    /// Keeps to WebGPU's default limits, as the smallest device must.
    pub default_limits: bool,
}

impl Gpu {
    /// Opens a device.
    pub async fn open(options: GpuOptions) -> Result<Self> {
        match options.api {
            Some(Api::Cuda) => cuda::open(options),
            None if cuda::devices().is_ok() => cuda::open(options),
            _ => Ok(Self::new(WebGpu::open(options).await?)),
        }
    }

    /// The devices that an interface offers, or why it offers none.
    pub async fn devices(api: Api) -> Result<Vec<DeviceInfo>> {
        match api {
            Api::WebGpu => WebGpu::devices().await,
            Api::Cuda => cuda::devices(),
        }
    }
}

#[cfg(all(feature = "cuda", not(target_family = "wasm")))]
use super::cuda;

#[cfg(not(all(feature = "cuda", not(target_family = "wasm"))))]
mod cuda {
    use super::{DeviceInfo, Gpu, GpuOptions, Result};

    fn absent<T>() -> Result<T> {
        Err(crate::Error::device("this build has no CUDA engine: build it natively with `--features cuda`"))
    }

    pub fn open(_: GpuOptions) -> Result<Gpu> {
        absent()
    }

    pub fn devices() -> Result<Vec<DeviceInfo>> {
        absent()
    }
}

pub(super) fn no_such_device(api: Api, index: usize, count: usize) -> crate::Error {
    crate::Error::device(format!("there is no {api} device {index}: this machine has {count}, numbered from 0"))
}
