//! The gravity cases.

use glam::DVec3;
use rand::{Rng, SeedableRng};

use super::timing::{quantile, time_steps};
use super::{Case, Outcome};
use crate::gpu::{Gpu, Recording};
use crate::particles::{Particles, Pulls};
use crate::scene::{Assets, LoadedScene, Scene};
use crate::shaders::bench::PlainTile;
use crate::{Result, World, reference};

pub(super) const CASES: &[Case] = &[
    Case { name: "direct-4k", standard: true, run: |gpu| Box::pin(direct(gpu, 1 << 12)) },
    Case { name: "direct-16k", standard: true, run: |gpu| Box::pin(direct(gpu, 1 << 14)) },
    Case { name: "direct-262k", standard: true, run: |gpu| Box::pin(direct(gpu, 1 << 18)) },
    Case { name: "plain-4k", standard: true, run: |gpu| Box::pin(plain_tile(gpu, 1 << 12)) },
    Case { name: "plain-16k", standard: true, run: |gpu| Box::pin(plain_tile(gpu, 1 << 14)) },
    Case { name: "plain-262k", standard: true, run: |gpu| Box::pin(plain_tile(gpu, 1 << 18)) },
    Case { name: "tree-262k", standard: true, run: |gpu| Box::pin(tree(gpu, 1 << 18)) },
    Case { name: "tree-1m", standard: true, run: |gpu| Box::pin(tree(gpu, 1 << 20)) },
    Case { name: "tree-4m", standard: true, run: |gpu| Box::pin(tree(gpu, 1 << 22)) },
    Case { name: "tree-16m", standard: false, run: |gpu| Box::pin(tree(gpu, 1 << 24)) },
];

const SOFTENING: f64 = 1e-3;

fn plummer(count: u32, method: &str) -> Result<LoadedScene> {
    let text = format!(
        r#"{{ "version": 1, "dt": 0.001, "nbody": {{ "softening": {SOFTENING}, "method": "{method}" }},
              "particles": [{{ "plummer": {{ "count": {count} }} }}] }}"#
    );
    Scene::parse(&text)?.load(&Assets::default())
}

/// Unequal masses at random places in a cube.
pub(super) fn scattered(count: u32) -> Result<LoadedScene> {
    let mut loaded = plummer(count, "direct")?;
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    loaded.particles.masses.iter_mut().for_each(|mass| *mass *= random.random_range(0.5..1.5));
    loaded.particles.positions.fill_with(|| DVec3::from(random.random::<[f64; 3]>()) * 2.0 - 1.0);
    Ok(loaded)
}

async fn direct(gpu: &Gpu, count: u32) -> Result<Outcome> {
    let run = Run::of(gpu, scattered(count)?, 1024).await?;
    Ok(Outcome::timed(run.ms).at_most("error", run.error, 1e-5).at_most("bytesPerBody", run.bytes_per_body, 200.0))
}

async fn tree(gpu: &Gpu, count: u32) -> Result<Outcome> {
    let run = Run::of(gpu, plummer(count, "auto")?, 4096).await?;
    let accurate = Outcome::timed(run.ms).at_most("error", run.error, 6.5e-4).at_most("errorP99", run.error_p99, 2e-2);
    Ok(accurate.at_most("bytesPerBody", run.bytes_per_body, 250.0))
}

struct Run {
    ms: f64,
    error: f64,
    error_p99: f64,
    bytes_per_body: f64,
}

impl Run {
    /// Times a scene, then compares its last accelerations with f64 at the positions that it reached.
    async fn of(gpu: &Gpu, loaded: LoadedScene, samples: usize) -> Result<Self> {
        let before = gpu.allocated_bytes();
        let mut world = World::new(&loaded, gpu).await?;
        let bytes_per_body = (gpu.allocated_bytes() - before) as f64 / world.particle_count() as f64;
        let ms = time_steps(gpu, |steps| world.step(steps)).await?;
        let (error, error_p99) = errors(&world, loaded, samples).await?;
        Ok(Self { ms, error, error_p99, bytes_per_body })
    }
}

/// The relative L2 error of a sample of the accelerations, and the 99th percentile of each one's own.
pub(super) async fn errors(world: &World, mut loaded: LoadedScene, samples: usize) -> Result<(f64, f64)> {
    let state = world.read_particles().await?;
    loaded.particles.positions = state.positions;
    let sample = reference::sample(world.particle_count(), samples);
    let exact = reference::gravity(&loaded, &sample);
    let pairs = || sample.iter().zip(&exact).map(|(&body, (exact, _))| (state.accelerations[body], *exact));
    let error_p99 = quantile(pairs().map(|pair| reference::relative_l2_error([pair])).collect(), 0.99);
    Ok((reference::relative_l2_error(pairs()), error_p99))
}

/// The same step as `direct`, with the textbook kernel.
async fn plain_tile(gpu: &Gpu, count: u32) -> Result<Outcome> {
    let particles = Particles::new(gpu, &scattered(count)?)?;
    let pulls = Pulls::new(gpu, count, 1, 1.0)?;
    let (softening, softenings) = (SOFTENING.powi(2) as f32, &gpu.buffer("softening lengths", 0)?);
    let mut recording = Recording::default();
    particles.drift(&mut recording, 0);
    let bodies = &particles.positions[1];
    let sum =
        PlainTile { count, bodies, softening, softenings, pulls: &pulls.partials, potential: false, mixed: false };
    recording.dispatch(sum, count);
    particles.kick(&mut recording, &pulls);
    let step = gpu.compile(recording)?;
    Ok(Outcome::timed(time_steps(gpu, |steps| gpu.run(std::iter::repeat_n(&step, steps as usize))).await?))
}
