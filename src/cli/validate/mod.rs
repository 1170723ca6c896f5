//! `orbweft validate`: runs a scene on every path that this machine has.

mod bodies;
mod check;
mod cloth;
mod fields;
mod particles;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use orbweft::scene::{LoadedScene, Method, Motion};
use orbweft::{Gpu, GpuOptions};

use self::check::{Check, Trial};
use super::backend::{Backend, Placement, report_choices, use_fixed_steps};
use super::{Result, say};

/// Above these counts a direct sum takes minutes, and is left out unless `--backend` asks for it.
const MOST_FOR_CPU_SUM: usize = 100_000;
const MOST_FOR_GPU_SUM: usize = 2_000_000;

#[derive(Args)]
pub struct Validate {
    /// A JSON scene, or a bare particle file
    scene: PathBuf,
    /// How many steps to take between the checks at the start and those at the end
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Check only this backend
    #[arg(long)]
    backend: Option<Backend>,
}

impl Validate {
    pub async fn execute(self) -> Result {
        let loaded = Placement { backend: self.backend, devices: Vec::new() }.load(&self.scene)?;
        if self.backend == Some(Backend::Cpu) {
            loaded.check_for_cpu()?;
        }
        report_choices(&loaded);
        say("Each figure is a relative error, beside its limit");
        let (scene, has_bodies) =
            (&loaded.scene, loaded.bodies.iter().any(|it| it.kind.body.motion == Motion::Dynamic));
        if has_bodies && scene.thermostat.is_some()
            || !scene.forces.is_empty() && (has_bodies || !loaded.cloths.is_empty())
        {
            say("What a thermostat or `forces` do to bodies and cloth is not compared");
        }
        let mut verdicts = Vec::new();
        for &backend in Backend::value_variants().iter().filter(|&&it| self.backend.is_none_or(|only| only == it)) {
            let Some(api) = backend.api() else {
                verdicts.extend(self.check_path("cpu", &loaded, None).await);
                continue;
            };
            for without_subgroups in [false, true] {
                let gpu = match Gpu::open(GpuOptions { api: Some(api), without_subgroups, ..Default::default() }).await
                {
                    Ok(gpu) => gpu,
                    Err(reason) if self.backend.is_some() => Err(reason)?,
                    Err(reason) => {
                        say(format!("{api}: unavailable: {reason}"));
                        break;
                    }
                };
                for (method, variant) in gpu_variants(&loaded) {
                    let name =
                        format!("{api}{method}, {}", if gpu.info().subgroups { "subgroups" } else { "portable" });
                    verdicts.extend(self.check_path(&name, &variant, Some(&gpu)).await);
                }
                if !gpu.info().subgroups {
                    break;
                }
            }
        }
        match (verdicts.iter().filter(|&&agrees| !agrees).count(), verdicts.len()) {
            (_, 0) => Err("no path was checked: name one with --backend")?,
            (0, all) => say(format!("All {all} paths agree with the reference")),
            (failed, all) => Err(format!("{failed} of {all} paths disagree with the reference"))?,
        }
        Ok(())
    }

    /// Reports on one path, and returns whether it agrees, unless it was left out.
    async fn check_path(&self, name: &str, loaded: &LoadedScene, gpu: Option<&Gpu>) -> Option<bool> {
        if gpu.is_none() && loaded.check_for_cpu().is_err() {
            say(format!("{name}: left out, as it runs particles only"));
            return None;
        }
        let nbody = loaded.scene.nbody.as_ref();
        let tree = nbody.filter(|nbody| gpu.is_some() && nbody.method == Method::Tree);
        let most = if gpu.is_some_and(|gpu| !gpu.info().software) { MOST_FOR_GPU_SUM } else { MOST_FOR_CPU_SUM };
        if nbody.is_some() && tree.is_none() && self.backend.is_none() && loaded.particles.len() > most {
            say(format!("{name}: left out, as too slow for over {most} particles"));
            return None;
        }
        let (agrees, report) = match check_systems(Trial { loaded, gpu, steps: self.steps }).await {
            Ok(checks) => {
                (checks.iter().all(|check| check.passes()), checks.iter().map(|it| format!("\n  {it}")).collect())
            }
            Err(error) => (false, format!("\n  {error}")),
        };
        say(format!("{name}: {}{report}", if agrees { "ok" } else { "FAILED" }));
        Some(agrees)
    }
}

/// The checks of each system that the scene has.
async fn check_systems(trial: Trial<'_>) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    checks.extend(particles::check(trial).await?);
    checks.extend(bodies::check(trial).await?);
    checks.extend(fields::check(trial).await?);
    checks.extend(cloth::check(trial).await?);
    Ok(checks)
}

/// The scene once for each method that it may get on a GPU.
fn gpu_variants(loaded: &LoadedScene) -> impl Iterator<Item = (&'static str, LoadedScene)> {
    let methods: &[_] = match loaded.scene.nbody.as_ref().map(|nbody| nbody.method) {
        None => &[("", Method::Auto)],
        Some(Method::Auto) => &[(", direct", Method::Direct), (", tree", Method::Tree)],
        Some(Method::Direct) => &[(", direct", Method::Direct)],
        Some(Method::Tree) => &[(", tree", Method::Tree)],
    };
    methods.iter().map(|&(name, method)| {
        let mut variant = loaded.clone();
        use_fixed_steps(&mut variant);
        variant.scene.nbody.iter_mut().for_each(|nbody| nbody.method = method);
        (name, variant)
    })
}
