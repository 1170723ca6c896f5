//! What rank 0 does: it steps the run, shows its progress and writes its files.

use std::fs;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use orbweft::scene::LoadedScene;
use orbweft::{Error, Rank, Totals};

use super::history::History;
use super::interrupt::{Interrupt, Interrupted};
use super::launch::Inputs;
use super::record::{Tables, is_of_series, is_result};
use super::{Result, Run};
use crate::cli::devices::cpu_name;
use crate::cli::output::{Output, number_suffix};
use crate::cli::progress::Progress;
use crate::cli::say;

const SNAPSHOT: &str = "state.orbweft";
/// How often the growing diagnostics file is replaced during a run.
const DIAGNOSTICS_INTERVAL: Duration = Duration::from_secs(5);
/// The most work that a kill can cost.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(300);

pub struct Leader<'a> {
    run: &'a Run,
    ranks: usize,
    last_step: u64,
    /// Whether G was guessed from a bare file.
    is_guessed: bool,
    tables: Tables,
    output: Option<Output>,
    history: History,
}

impl<'a> Leader<'a> {
    /// Refuses now what could not be saved later.
    pub fn new(run: &'a Run, Inputs { loaded, snapshot }: &Inputs, ranks: usize) -> Result<Self> {
        let (tables, first_step) = (Tables::new(loaded, run.format)?, snapshot.as_ref().map_or(0, |it| it.step()));
        run.out.iter().try_for_each(|folder| refuse_inputs_in(folder, &run.scene, loaded))?;
        let mut output = run.out.as_ref().map(|folder| Output::open(folder, run.overwrite, is_result)).transpose()?;
        let mut history = History::default();
        if let Some(output) =
            output.as_mut().filter(|output| is_same_file(run.resume.as_deref(), &output.path(SNAPSHOT)))
        {
            output.keep(is_of_series);
            history = History::before(first_step, output)?;
        }
        let (last_step, is_guessed) = (first_step.saturating_add(run.steps), loaded.scene.fit_to_data);
        Ok(Self { run, ranks, last_step, is_guessed, tables, output, history })
    }

    pub async fn lead(mut self, mut rank: Rank, interrupt: &Interrupt) -> Result {
        let place = match rank.world().await?.gpu().map(|gpu| gpu.info()) {
            Some(device) => format!("{} ({})", device.api, device.name),
            None => format!("cpu ({})", cpu_name()),
        };
        say(format!(
            "Running on {place}{}",
            if self.ranks > 1 { format!(", as one of {} ranks", self.ranks) } else { "".into() }
        ));

        let started = Instant::now();
        if let Err(error) = self.step_through(&mut rank, interrupt).await {
            // The rows so far show how the run went wrong. The error to report is the run's own.
            self.output.iter_mut().filter(|_| self.history.rows.len() > 1).for_each(|it| drop(self.history.save(it)));
            return Err(error);
        }
        let (step, elapsed) = (rank.steps(), started.elapsed());
        let snapshot = self.save_last(&mut rank).await?;
        rank.finish().await?;
        if step < self.last_step {
            Err(Interrupted { step, left: self.last_step - step, snapshot, has_folder: self.run.out.is_some() })?;
        }

        let [first, last] = [0, self.history.rows.len() - 1].map(|row| self.history.rows[row]);
        say(format!("{} steps, to time {:?}, in {elapsed:.2?}", self.run.steps, last.time as f32));
        let [first, last] = [first, last].map(|row| row.totals.energy());
        let change = Some((last - first) / first.abs()).filter(|change| change.is_finite());
        let change = change.map(|change| format!(" ({change:+.1e} of itself)")).unwrap_or_default();
        say(format!("Energy went from {first:.7e} to {last:.7e}{change}"));
        Ok(())
    }

    /// Returns at the last step, or early if it is interrupted.
    async fn step_through(&mut self, rank: &mut Rank, interrupt: &Interrupt) -> Result {
        let Run { steps, every, diagnostics_every, checkpoint_every, .. } = *self.run;
        let mut progress = Progress::new(steps)?;
        let (first_step, mut checkpointed, mut reported) = (rank.steps(), Instant::now(), Instant::now());
        loop {
            let step = rank.steps();
            let is_due = |period: Option<NonZeroU64>| period.is_some_and(|period| step % period == 0);
            let is_at_an_end = step == first_step || step == self.last_step;
            let is_measured = is_at_an_end || is_due(every) || is_due(diagnostics_every);
            if is_measured {
                self.history.rows.push(rank.diagnostics().await?);
            }
            if step == 0 && self.is_guessed && is_unbound(self.history.rows[0].totals) {
                say("With this G the particles fly apart. If their units are others, give `nbody.G` in a scene");
            }
            if let Some(output) = &mut self.output {
                if is_due(every) {
                    self.tables.save(rank.world().await?, output, &number_suffix(step, self.last_step)).await?;
                }
                let checkpoints = is_due(checkpoint_every) || checkpointed.elapsed() > CHECKPOINT_INTERVAL;
                if !is_at_an_end && (checkpoints || is_measured && reported.elapsed() > DIAGNOSTICS_INTERVAL) {
                    self.history.save(output)?;
                    reported = Instant::now();
                }
                if !is_at_an_end && checkpoints {
                    save_snapshot(rank, output, SNAPSHOT).await?;
                    checkpointed = Instant::now();
                }
            }
            if step == self.last_step || interrupt.is_raised() {
                return Ok(());
            }
            let periods = [every, diagnostics_every, checkpoint_every].into_iter().flatten();
            let left = periods.map(|period| period.get() - step % period).fold(self.last_step - step, u64::min);
            progress.advance(left, async |steps| rank.step(steps).await).await?;
        }
    }

    /// Saves the state at which the run ended, the snapshot first, and says where that is.
    async fn save_last(&mut self, rank: &mut Rank) -> Result<PathBuf> {
        let is_complete = rank.steps() == self.last_step;
        let Some(mut output) = self.output.take() else {
            return if is_complete { Ok(PathBuf::new()) } else { save_snapshot_here(rank).await };
        };
        let snapshot = save_snapshot(rank, &mut output, SNAPSHOT).await?;
        self.history.save(&mut output)?;
        if is_complete {
            self.tables.save(rank.world().await?, &mut output, "").await?;
        }
        output.finish().map(|()| snapshot)
    }
}

fn is_unbound(totals: Totals) -> bool {
    totals.potential < 0.0 && totals.energy() > totals.momentum.length_squared() / (2.0 * totals.mass)
}

async fn save_snapshot(rank: &mut Rank, output: &mut Output, name: &str) -> Result<PathBuf> {
    let snapshot = rank.world().await?.snapshot().await?;
    output.write(name, |out| snapshot.write(out)).map(|()| output.path(name))
}

/// For a run without `--out`. It takes a name that is free.
async fn save_snapshot_here(rank: &mut Rank) -> Result<PathBuf> {
    let mut output = Output::open(Path::new("."), false, |_| false)?;
    let mut names = (1..).map(|number| format!("stopped-{number}.orbweft"));
    let name = names.find(|name| !output.path(name).exists()).unwrap_or_default();
    save_snapshot(rank, &mut output, &name).await
}

/// Not even `--overwrite` replaces or removes what the run starts from.
fn refuse_inputs_in(folder: &Path, scene: &Path, loaded: &LoadedScene) -> Result {
    for input in loaded.scene.files().into_iter().map(|file| scene.with_file_name(file)).chain([scene.into()]) {
        let name = input.file_name().and_then(|name| name.to_str()).filter(|name| is_result(name));
        if name.is_some_and(|name| is_same_file(Some(&input), &folder.join(name))) {
            Err(Error::input(input.display(), "is an input, which the results would replace: choose another --out"))?;
        }
    }
    Ok(())
}

fn is_same_file(one: Option<&Path>, other: &Path) -> bool {
    one.and_then(|one| fs::canonicalize(one).ok())
        .is_some_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}
