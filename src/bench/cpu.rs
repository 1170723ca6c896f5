//! The CPU engine's cases.

use web_time::Instant;

use super::nbody::{force_error, scattered};
use super::timing::quantile;
use super::{Measurement, Outcome};
use crate::scene::Precision;
use crate::{Error, Result, World};

const BODIES: u32 = 8192;
const TIMED_STEPS: usize = 15;

/// The cases that [`run_on_cpu`] takes.
pub const CPU_CASES: [&str; 2] = ["cpu-8k-f64", "cpu-8k-f32"];

/// Runs one of [`CPU_CASES`], on every thread that the CPU engine has. `device` names the processor.
pub async fn run_on_cpu(name: &str, device: String) -> Result<Measurement> {
    let mut cases = CPU_CASES.into_iter().zip([(Precision::F64, 1e-13), (Precision::F32, 1e-5)]);
    let Some((case, (precision, limit))) = cases.find(|(case, _)| *case == name) else {
        return Err(Error::input(name, format!("the cases for the CPU are {}", CPU_CASES.join(", "))));
    };
    let mut loaded = scattered(BODIES)?;
    loaded.scene.nbody.iter_mut().for_each(|nbody| nbody.precision = precision);
    let mut world = World::on_cpu(&loaded)?;
    let timed_step = |_| {
        let start = Instant::now();
        world.step(1).map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    let ms = quantile((0..TIMED_STEPS).map(timed_step).collect::<Result<_>>()?, 0.5);
    let error = force_error(&world, loaded).await?;
    Ok(Measurement { case, backend: "cpu".into(), device, outcome: Outcome::timed(ms).at_most("error", error, limit) })
}
