//! A stable radix sort of keys with values, a byte a pass.

use super::Chunks;
use super::kernels::{SortCount, SortOffsets, SortScatter};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};

/// Keys, and a value for each.
#[derive(Clone)]
pub(crate) struct Pairs {
    pub keys: Buffer<u32>,
    pub values: Buffer<u32>,
}

impl Pairs {
    pub fn new(gpu: &Gpu, capacity: u32) -> Result<Self> {
        let allocate = || gpu.buffer("sort keys", capacity as usize);
        Ok(Self { keys: allocate()?, values: allocate()? })
    }
}

pub(crate) struct Sort {
    spare: Pairs,
    tallies: Buffer<u32>,
}

impl Sort {
    pub fn new(gpu: &Gpu, capacity: u32) -> Result<Self> {
        let most_chunks = capacity.div_ceil(Chunks::of(1).size).min(Chunks::MOST);
        let tallies = gpu.buffer("sort tallies", (SortCount::RADIX * (most_chunks + 1)) as usize)?;
        Ok(Self { spare: Pairs::new(gpu, capacity)?, tallies })
    }

    /// Sorts the first `count` pairs, whose keys have `bits` bits, and gives the buffers that then hold them: `pairs`
    /// after an even number of passes, and otherwise this sort's own.
    pub fn record<'a>(&'a self, recording: &mut Recording, pairs: &'a Pairs, count: u32, bits: u32) -> &'a Pairs {
        let (Chunks { count: chunks, size: chunk_size }, tallies) = (Chunks::of(count), &self.tallies);
        let (mut from, mut to) = (pairs, &self.spare);
        for shift in (0..bits).step_by(SortCount::RADIX.ilog2() as usize) {
            let Pairs { keys, values } = from;
            let Pairs { keys: sorted_keys, values: sorted_values } = to;
            recording.dispatch_workgroups(SortCount { count, chunks, chunk_size, shift, keys, tallies }, chunks);
            recording.dispatch_workgroups(SortOffsets { count, chunks, chunk_size, shift, tallies }, SortCount::RADIX);
            let scatter =
                SortScatter { count, chunks, chunk_size, shift, keys, values, tallies, sorted_keys, sorted_values };
            recording.dispatch_workgroups(scatter, chunks);
            (from, to) = (to, from);
        }
        from
    }
}
