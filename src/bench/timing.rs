//! Timing steps by the wall clock, from asking for them to their completion.

use web_time::Instant;

use crate::{Gpu, Result};

/// Long enough that waking the host at the end of a batch is lost in it.
const BATCH_MS: f64 = 60.0;
const BATCHES: usize = 5;

/// Milliseconds a step, over one batch.
pub(crate) async fn time_batch(gpu: &Gpu, steps: u32, step: &mut impl FnMut(u32) -> Result<()>) -> Result<f64> {
    gpu.idle().await?;
    let start = Instant::now();
    step(steps)?;
    gpu.idle().await?;
    Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(steps))
}

/// The median milliseconds a step over several batches. Finding the batch size is the warm-up.
pub(crate) async fn time_steps(gpu: &Gpu, mut step: impl FnMut(u32) -> Result<()>) -> Result<f64> {
    time_batch(gpu, 1, &mut step).await?;
    let mut steps = 1;
    while time_batch(gpu, steps, &mut step).await? * f64::from(steps) < BATCH_MS {
        steps *= 2;
    }
    let mut times = Vec::new();
    for _ in 0..BATCHES {
        times.push(time_batch(gpu, steps, &mut step).await?);
    }
    Ok(quantile(times, 0.5))
}

/// The value that this share of the values lies below.
pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(share * (values.len() - 1) as f64).round() as usize]
}
