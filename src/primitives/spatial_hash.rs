//! Items of one size, sorted by the cells that hold them. `lib/spatial_hash.wgsl` gives the keys and searches them.

use super::kernels::CellStarts;
use super::{Pairs, Sort};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};

pub(crate) struct SpatialHash {
    /// For a kernel to fill with each item's key and index.
    pub unsorted: Pairs,
    pub starts: Buffer<u32>,
    sort: Sort,
    count: u32,
}

impl SpatialHash {
    pub fn new(gpu: &Gpu, count: u32) -> Result<Self> {
        // The sort takes a byte a pass, so more keys than items cost it nothing.
        let keys = if count <= 1 << 16 { (16 * count).clamp(256, 1 << 16) } else { count }.next_power_of_two();
        let starts = gpu.buffer("hash cells", keys as usize)?;
        Ok(Self { unsorted: Pairs::new(gpu, count)?, starts, sort: Sort::new(gpu, count)?, count })
    }

    pub fn key_mask(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// Gives the keys and items in order. Within a cell, items keep the order that they had.
    pub fn record(&self, recording: &mut Recording) -> &Pairs {
        let Self { count, ref starts, .. } = *self;
        let sorted = self.sort.record(recording, &self.unsorted, count, starts.len().ilog2());
        recording.dispatch(CellStarts { count, keys: &sorted.keys, starts }, count);
        sorted
    }
}
