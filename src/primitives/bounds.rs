//! The box round a buffer of points.

use glam::Vec4;

use super::{Chunks, kernels};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};

pub(crate) struct Bounds {
    /// The least and the greatest value of each of the four components.
    pub corners: Buffer<Vec4>,
    chunk_corners: Buffer<Vec4>,
}

impl Bounds {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { corners: gpu.buffer("bounds", 2)?, chunk_corners: gpu.buffer("bounds", 2 * Chunks::MOST as usize)? })
    }

    /// With no points, the corners stay as they were.
    pub fn record(&self, recording: &mut Recording, points: &Buffer<Vec4>, count: u32) {
        let Chunks { count: chunks, size: chunk_size } = Chunks::of(count);
        recording
            .dispatch_workgroups(kernels::Bounds { count, chunk_size, points, corners: &self.chunk_corners }, chunks);
        let (count, points) = (2 * chunks, &self.chunk_corners);
        let join = kernels::Bounds { count, chunk_size: count, points, corners: &self.corners };
        recording.dispatch_workgroups(join, chunks.min(1));
    }
}
