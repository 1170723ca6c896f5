//! Prefix sums and stream compaction, in two dispatches at any size.

use super::{Chunks, kernels};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};

pub(crate) struct Scan {
    /// One item: the sum of the last scan, or the number of indices that the last compaction kept.
    pub total: Buffer<u32>,
    chunk_sums: Buffer<u32>,
}

impl Scan {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { total: gpu.buffer("scan totals", 1)?, chunk_sums: gpu.buffer("scan totals", Chunks::MOST as usize)? })
    }

    /// Sets `sums[i]` to the sum of the values before `i`.
    pub fn exclusive(&self, recording: &mut Recording, values: &Buffer<u32>, count: u32, sums: &Buffer<u32>) {
        self.record(recording, values, count, sums, false);
    }

    /// Lists the indices of the non-zero flags, in order.
    pub fn compact(&self, recording: &mut Recording, flags: &Buffer<u32>, count: u32, indices: &Buffer<u32>) {
        self.record(recording, flags, count, indices, true);
    }

    fn record(
        &self,
        recording: &mut Recording,
        values: &Buffer<u32>,
        count: u32,
        results: &Buffer<u32>,
        compact: bool,
    ) {
        let (chunks, Self { total, chunk_sums }) = (Chunks::of(count), self);
        let chunk_size = chunks.size;
        // The last chunk's sum is never read, and an empty input still needs its total.
        let sum_chunks = kernels::ScanChunks { count, chunk_size, values, chunk_sums, compact };
        recording.dispatch_workgroups(sum_chunks, chunks.count.saturating_sub(1));
        let scan = kernels::Scan { count, chunk_size, values, chunk_sums, results, total, compact };
        recording.dispatch_workgroups(scan, chunks.count.max(1));
    }
}
