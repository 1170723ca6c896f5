//! `orbweft run`.

mod record;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use orbweft::{Diagnostics, World};

use self::record::{Format, Tables, is_result, save_diagnostics};
use super::backend::Placement;
use super::devices::cpu_name;
use super::output::{Output, number_suffix};
use super::progress::Progress;
use super::{Result, say};

/// How often the growing diagnostics file is replaced during a run.
const DIAGNOSTICS_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Run {
    /// A JSON scene, or a bare particle file
    scene: PathBuf,
    /// How many steps to take; 0 gives the forces at the start
    #[arg(long, value_name = "N")]
    steps: u64,
    /// The folder for the last state and the diagnostics
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    placement: Placement,
    /// Also save the state, and a row of diagnostics, every N steps
    #[arg(long, value_name = "N", requires = "out")]
    every: Option<NonZeroU64>,
    /// Add a row of diagnostics every N steps
    #[arg(long, value_name = "N", requires = "out")]
    diagnostics_every: Option<NonZeroU64>,
    /// The format of saved particles; the last state is always saved as CSV too
    #[arg(long, default_value = "csv", requires = "out")]
    format: Format,
    /// Replace an earlier run's results in the folder
    #[arg(long, requires = "out")]
    overwrite: bool,
}

impl Run {
    pub async fn execute(self) -> Result {
        let loaded = self.placement.load(&self.scene)?;
        let tables = Tables::new(&loaded, self.format)?;
        let mut world = self.placement.build(&loaded).await?;
        drop(loaded);
        let mut output = self.out.as_ref().map(|folder| Output::open(folder, self.overwrite, is_result)).transpose()?;
        match world.gpu().map(|gpu| gpu.info()) {
            Some(device) => say(format!("Running on {} ({})", device.api, device.name)),
            None => say(format!("Running on cpu ({})", cpu_name())),
        }

        let (started, mut rows) = (Instant::now(), Vec::new());
        let stepped = self.step_through(&mut world, &tables, output.as_mut(), &mut rows).await;
        if let Some(mut output) = output {
            if stepped.is_ok() {
                tables.save(&world, &mut output, "").await?;
                save_diagnostics(&rows, &mut output)?;
                output.finish()?;
            } else if rows.len() > 1 {
                // The rows so far show how the run went wrong. The error to report is the run's own.
                save_diagnostics(&rows, &mut output).ok();
            }
        }
        stepped?;

        let [first, last] = [0, rows.len() - 1].map(|row| rows[row].totals.energy());
        let change = Some((last - first) / first.abs()).filter(|change| change.is_finite());
        let change = change.map(|change| format!(" ({change:+.1e} of itself)")).unwrap_or_default();
        say(format!("{} steps, to time {:?}, in {:.2?}", world.steps(), world.time() as f32, started.elapsed()));
        say(format!("Energy went from {first:.7e} to {last:.7e}{change}"));
        Ok(())
    }

    async fn step_through(
        &self,
        world: &mut World,
        tables: &Tables,
        mut output: Option<&mut Output>,
        rows: &mut Vec<Diagnostics>,
    ) -> Result {
        let mut progress = Progress::new(self.steps)?;
        let mut last_saved = Instant::now();
        loop {
            let step = world.steps();
            rows.push(world.read_diagnostics().await?);
            if let Some(output) = &mut output {
                if self.every.is_some_and(|every| step % every == 0) {
                    tables.save(world, output, &number_suffix(step, self.steps)).await?;
                }
                if (1..self.steps).contains(&step) && last_saved.elapsed() > DIAGNOSTICS_INTERVAL {
                    save_diagnostics(rows, output)?;
                    last_saved = Instant::now();
                }
            }
            if step == self.steps {
                return Ok(());
            }
            let periods = [self.every, self.diagnostics_every].into_iter().flatten();
            let due = periods.map(|every| (step - step % every).saturating_add(every.get()));
            progress.advance_to(world, due.fold(self.steps, u64::min)).await?;
        }
    }
}
