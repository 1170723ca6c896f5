//! Stepping a world behind a progress bar.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use orbweft::World;

use super::Result;

/// Long enough that waiting for the device costs nothing, and short enough that the bar moves smoothly.
const BATCH_TIME: Duration = Duration::from_millis(100);

pub struct Progress {
    bar: ProgressBar,
    batch: u32,
}

impl Progress {
    /// The bar shows only on a terminal.
    pub fn new(steps: u64) -> Result<Self> {
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} steps, {eta} left")?;
        Ok(Self { bar: ProgressBar::new(steps).with_style(style).with_finish(ProgressFinish::AndClear), batch: 1 })
    }

    /// Steps until the world has taken `step` steps in all.
    pub async fn advance_to(&mut self, world: &mut World, step: u64) -> Result {
        while world.steps() < step {
            let (started, steps) = (Instant::now(), (step - world.steps()).min(self.batch.into()) as u32);
            world.step(steps)?;
            world.idle().await?;
            self.bar.set_position(world.steps());
            let speed_up = BATCH_TIME.div_duration_f64(started.elapsed()).min(4.0);
            self.batch = ((f64::from(steps) * speed_up) as u32).max(1);
        }
        Ok(())
    }
}
