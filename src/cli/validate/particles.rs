//! Compares a world's particles with the reference.
//!
//! Every comparison starts from the state that the world itself holds. So neither chaos nor the rounding of the input
//! counts against it, and the limits can be tight.

use glam::DVec3;
use orbweft::scene::{Integrator, LoadedScene, Method, Precision};
use orbweft::{Result, World, reference};

use super::check::{Check, Trial};

/// The most particles whose forces are summed exactly.
const SAMPLE: usize = 4096;
/// The most particles whose potential energy is summed exactly.
const MOST_FOR_ENERGY: usize = 32_768;
const SINGLE_LIMIT: f64 = 1e-5;

/// What a path promises.
#[derive(Clone, Copy, PartialEq)]
enum Accuracy {
    Double,
    Single,
    /// The state is f64, and only the force sum rounds it.
    SingleSum,
    /// With its tolerance.
    Tree(f64),
}

impl Accuracy {
    fn of(trial: Trial) -> Self {
        match (&trial.loaded.scene.nbody, trial.gpu) {
            (Some(nbody), Some(_)) if nbody.method == Method::Tree => Self::Tree(nbody.tolerance),
            (_, Some(_)) => Self::Single,
            (Some(nbody), None) if nbody.precision == Precision::F32 => Self::SingleSum,
            (_, None) => Self::Double,
        }
    }
}

pub async fn check(trial: Trial<'_>) -> Result<Vec<Check>> {
    let Trial { loaded: input, steps, .. } = trial;
    if input.particles.is_empty() || input.scene.field_key().is_some() {
        return Ok(Vec::new());
    }
    let (mut world, accuracy) = (trial.world().await?, Accuracy::of(trial));
    let mut held = input.clone();
    let first = read_into(&mut held, &world).await?;
    let mut checks = vec![
        state("state at the start", &held, input, input, &first, 1),
        forces("forces at the start", &held, &first, accuracy),
    ];
    if held.particles.positions != input.particles.positions {
        let error = forces("", input, &first, Accuracy::Single).error;
        checks.push(Check { name: "  with input rounding", error, limit: f64::INFINITY });
    }
    let start = world.read_diagnostics().await?.totals;
    let energy_scale = start.kinetic + start.potential.abs() + uniform_energy_scale(input);
    if input.particles.len() <= MOST_FOR_ENERGY {
        let exact = reference::totals(&held);
        let error = (start.kinetic - exact.kinetic).abs() + (start.potential - exact.potential).abs();
        checks.push(Check { name: "energies", error: ratio(error, energy_scale), limit: checks[1].limit });
    }

    world.step(steps - 1)?;
    let mut expected = input.clone();
    let before = read_into(&mut expected, &world).await?;
    world.step(1)?;
    let after = read_into(&mut held, &world).await?;
    checks.push(forces("forces at the end", &held, &after, accuracy));
    if input.integrator() != Integrator::Ias15 {
        reference::begin_step(&mut expected, &before);
        reference::end_step(&mut expected, &after);
        checks.push(state("the last step", &held, &expected, input, &before, steps));
    } else if input.sets.iter().all(|set| set.damping == 0.0) {
        let end = world.read_diagnostics().await?.totals;
        let error = ratio((end.energy() - start.energy()).abs(), energy_scale + end.kinetic);
        checks.push(Check { name: "energy kept", error, limit: 1e-8 });
    }
    Ok(checks)
}

/// Copies the world's positions and velocities into `scene`, and returns its accelerations.
async fn read_into(scene: &mut LoadedScene, world: &World) -> Result<Vec<DVec3>> {
    let state = world.read_particles().await?;
    (scene.particles.positions, scene.particles.velocities) = (state.positions, state.velocities);
    Ok(state.accelerations)
}

fn forces(name: &'static str, held: &LoadedScene, accelerations: &[DVec3], accuracy: Accuracy) -> Check {
    let sample = reference::sample(held.particles.len(), SAMPLE);
    let exact_for = |scene| reference::gravity(scene, &sample).into_iter().map(|(pull, _)| pull + held.scene.gravity);
    let exact: Vec<DVec3> = exact_for(held).collect();
    let error = reference::relative_l2_error(sample.iter().map(|&i| accelerations[i]).zip(exact.iter().copied()));
    let limit = match accuracy {
        Accuracy::Double => 1e-12,
        Accuracy::Single => SINGLE_LIMIT,
        Accuracy::SingleSum => SINGLE_LIMIT + reference::relative_l2_error(exact_for(&jittered(held)).zip(exact)),
        // A sample's error scatters about that of the whole.
        Accuracy::Tree(tolerance) if sample.len() < accelerations.len() => (1.5 * tolerance).max(SINGLE_LIMIT),
        Accuracy::Tree(tolerance) => tolerance.max(SINGLE_LIMIT),
    };
    Check { name, error, limit }
}

/// The scene with each particle moved by a few times what rounding to f32 may move it.
fn jittered(held: &LoadedScene) -> LoadedScene {
    let mut scene = held.clone();
    let size = 4.0 * f64::from(f32::EPSILON) * spread(&held.particles.positions);
    for (position, phase) in scene.particles.positions.iter_mut().zip(0..) {
        *position += size * (f64::from(phase) * DVec3::new(1.0, 2.0, 3.0)).map(f64::sin);
    }
    scene
}

/// The error of positions and velocities, against the sizes that bound their rounding after `steps` steps.
fn state(
    name: &'static str,
    held: &LoadedScene,
    expected: &LoadedScene,
    input: &LoadedScene,
    accelerations: &[DVec3],
    steps: u32,
) -> Check {
    let time = expected.scene.dt * f64::from(steps);
    let (held, expected) = (&held.particles, &expected.particles);
    let apart = |a: &[DVec3], b: &[DVec3]| rms(a.iter().zip(b).map(|(a, b)| *a - *b));
    // Damping takes the speed away, but not the distance that it has covered.
    let fastest = rms(expected.velocities.iter().copied()).max(rms(input.particles.velocities.iter().copied()));
    let speed = fastest + rms(accelerations.iter().copied()) * time;
    let length = spread(&expected.positions) + speed * time + 1e-9 * rms(expected.positions.iter().copied());
    let position_error = ratio(apart(&held.positions, &expected.positions), length);
    let velocity_error = ratio(apart(&held.velocities, &expected.velocities), speed);
    Check { name, error: position_error + velocity_error, limit: 1e-6 }
}

/// Σ m |g·x| and more: the terms of the potential energy in uniform gravity may cancel, but their rounding does not.
fn uniform_energy_scale(input: &LoadedScene) -> f64 {
    input.particles.iter().map(|(mass, position, _)| mass * position.length()).sum::<f64>()
        * input.scene.gravity.length()
        / input.scene.units.energy()
}

fn rms(vectors: impl ExactSizeIterator<Item = DVec3>) -> f64 {
    let count = vectors.len().max(1) as f64;
    (vectors.map(DVec3::length_squared).sum::<f64>() / count).sqrt()
}

fn spread(positions: &[DVec3]) -> f64 {
    let mean = positions.iter().sum::<DVec3>() / positions.len() as f64;
    rms(positions.iter().map(|&position| position - mean))
}

fn ratio(error: f64, scale: f64) -> f64 {
    if error == 0.0 { 0.0 } else { error / scale }
}
