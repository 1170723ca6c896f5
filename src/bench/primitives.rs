//! The shared primitives, on four million random items.

use rand::{Rng, SeedableRng};

use super::timing::time_steps;
use super::{Case, Outcome};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};
use crate::primitives::{Bounds, Pairs, Scan, Sort};

pub(super) const CASES: &[Case] = &[
    Case { name: "scan-4m", standard: false, run: |gpu| Box::pin(timed(gpu, scan)) },
    Case { name: "compact-4m", standard: false, run: |gpu| Box::pin(timed(gpu, compact)) },
    Case { name: "bounds-4m", standard: false, run: |gpu| Box::pin(timed(gpu, bounds)) },
    Case { name: "sort-4m", standard: false, run: |gpu| Box::pin(timed(gpu, sort)) },
];

const COUNT: u32 = 1 << 22;

async fn timed(gpu: &Gpu, record: fn(&Gpu, &mut Recording) -> Result<()>) -> Result<Outcome> {
    let mut recording = Recording::default();
    record(gpu, &mut recording)?;
    let program = gpu.compile(recording)?;
    Ok(Outcome::timed(time_steps(gpu, |times| gpu.run(std::iter::repeat_n(&program, times as usize))).await?))
}

fn random_words(gpu: &Gpu, count: u32, mask: u32) -> Result<Buffer<u32>> {
    let words = rand_pcg::Pcg64::seed_from_u64(1).random_iter::<u32>().map(|word| word & mask);
    gpu.upload("words", &words.take(count as usize).collect::<Vec<_>>())
}

fn scan(gpu: &Gpu, recording: &mut Recording) -> Result<()> {
    Scan::new(gpu)?.exclusive(recording, &random_words(gpu, COUNT, 0xff)?, COUNT, &gpu.buffer("sums", COUNT as usize)?);
    Ok(())
}

fn compact(gpu: &Gpu, recording: &mut Recording) -> Result<()> {
    Scan::new(gpu)?.compact(recording, &random_words(gpu, COUNT, 1)?, COUNT, &gpu.buffer("indices", COUNT as usize)?);
    Ok(())
}

fn bounds(gpu: &Gpu, recording: &mut Recording) -> Result<()> {
    // The mask leaves floats below 1.
    Bounds::new(gpu)?.record(recording, &random_words(gpu, 4 * COUNT, 0x3f7f_ffff)?.cast(), COUNT);
    Ok(())
}

/// The time includes a copy, which puts the keys out of order again.
fn sort(gpu: &Gpu, recording: &mut Recording) -> Result<()> {
    let pairs = Pairs::new(gpu, COUNT)?;
    recording.copy(&random_words(gpu, COUNT, u32::MAX)?, 0..COUNT as usize, &pairs.keys, 0);
    Sort::new(gpu, COUNT)?.record(recording, &pairs, COUNT, u32::BITS);
    Ok(())
}
