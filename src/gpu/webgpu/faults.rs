//! WebGPU reports errors late and out of band. This turns them into results.

use std::sync::{Arc, OnceLock};

use wgpu::ErrorFilter;

use super::WebGpu;
use crate::{Error, Result};

/// The first error that nobody was watching for. The device's results mean nothing after it.
#[derive(Clone, Default)]
pub(super) struct Fault(Arc<OnceLock<Error>>);

impl Fault {
    pub fn of(device: &wgpu::Device) -> Self {
        let fault = Self::default();
        let (on_error, on_loss) = (fault.0.clone(), fault.0.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| describe(error));
        }));
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| Error::device(format!("the GPU was lost: {message}")));
        });
        fault
    }

    pub fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}

/// Catches the errors of the calls made while it lives.
pub(in crate::gpu) struct Watch([wgpu::ErrorScopeGuard; 3]);

impl WebGpu {
    pub(in crate::gpu) fn watch(&self) -> Watch {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        Watch(filters.map(|filter| self.device.push_error_scope(filter)))
    }
}

impl Watch {
    pub fn finish(self) -> impl Future<Output = Result<()>> {
        // Running out of memory comes first, since it causes validation errors.
        let [validation, internal, memory] = self.0;
        let errors = [memory.pop(), internal.pop(), validation.pop()];
        async move {
            for error in errors {
                if let Some(error) = error.await {
                    return Err(describe(error));
                }
            }
            Ok(())
        }
    }
}

fn describe(error: wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::device("the GPU ran out of memory"),
        other => Error::device(format!("the GPU refused a command: {other}")),
    }
}
