//! Compares a world's grids, analytic forces and heat bath with the reference, at the state that the world holds.
//!
//! The trilinear force jumps between cells, and forces may cancel. So each limit grows by what the exact answer
//! changes when the bodies, the particles and the time move by about the rounding of f32.

use glam::DVec3;
use orbweft::scene::{LoadedScene, Method};
use orbweft::{FieldForce, Result, World, reference};

use super::check::{Check, Trial};

const BODY_SAMPLE: usize = 32;
const PARTICLE_SAMPLE: usize = 4096;
const LIMIT: f64 = 1e-4;

pub async fn check(trial: Trial<'_>) -> Result<Vec<Check>> {
    if trial.loaded.scene.field_key().is_none() {
        return Ok(Vec::new());
    }
    let (mut world, mut checks) = (trial.world().await?, Vec::new());
    let start = Held::of(&world, trial.loaded).await?;
    checks.extend(start.bodies(&world, "grids at the start").await?);
    checks.extend(start.particles("forces at the start"));

    world.step(trial.steps - 1)?;
    let before = Held::of(&world, trial.loaded).await?;
    world.step(1)?;
    let end = Held::of(&world, trial.loaded).await?;
    checks.extend(end.bodies(&world, "grids at the end").await?);
    // A formula may use the velocity, which a step only estimates.
    if trial.loaded.scene.forces.iter().all(|force| !force.acceleration.uses_velocity()) {
        checks.extend(end.particles("forces at the end"));
    }
    checks.extend(last_step(before, &end, trial.steps));

    let mut again = trial.world().await?;
    again.step(trial.steps)?;
    let is_repeated = Held::of(&again, trial.loaded).await? == end;
    checks.push(Check { name: "bits with fields, again", error: f64::from(!is_repeated), limit: 0.0 });
    Ok(checks)
}

/// The scene as a world holds it.
#[derive(PartialEq)]
struct Held {
    loaded: LoadedScene,
    accelerations: Vec<DVec3>,
    time: f64,
}

impl Held {
    async fn of(world: &World, input: &LoadedScene) -> Result<Self> {
        let (mut loaded, particles) = (input.clone(), world.read_particles().await?);
        (loaded.particles.positions, loaded.particles.velocities) = (particles.positions, particles.velocities);
        loaded.bodies.iter_mut().zip(world.read_bodies().await?.states).for_each(|(body, state)| body.state = state);
        Ok(Self { loaded, accelerations: particles.accelerations, time: world.time() })
    }

    /// The distance from the first thing to the farthest.
    fn size(&self) -> f64 {
        let bodies = self.loaded.bodies.iter().filter(|body| !body.kind.fields.is_empty());
        let fields = bodies.clone().flat_map(|body| &body.kind.fields).map(|field| field.reach()).fold(0.0, f64::max);
        let mut places = bodies.map(|body| body.centre()).chain(self.loaded.particles.positions.iter().copied());
        let first = places.next().unwrap_or_default();
        fields + places.map(|place| place.distance(first)).fold(0.0, f64::max)
    }

    /// Compares `found` with what `exact` gives, and allows for what that changes by rounding.
    fn compare(&self, name: &'static str, found: Vec<DVec3>, exact: impl Fn(&LoadedScene, f64) -> Vec<DVec3>) -> Check {
        let expected = exact(&self.loaded, self.time);
        let error = |values: Vec<DVec3>| reference::relative_l2_error(values.into_iter().zip(expected.iter().copied()));
        let sensitivity = |sign: f64| {
            let (mut moved, rounding) = (self.loaded.clone(), sign * 4.0 * f64::from(f32::EPSILON));
            let (bodies, shift) =
                (moved.bodies.iter_mut().map(|body| &mut body.state.position), rounding * self.size());
            for (position, phase) in bodies.chain(&mut moved.particles.positions).zip(1..) {
                *position += shift * (f64::from(phase) * DVec3::new(1.0, 2.0, 4.0)).map(f64::sin);
            }
            error(exact(&moved, self.time * (1.0 + rounding)))
        };
        Check { name, error: error(found), limit: LIMIT + sensitivity(1.0) + sensitivity(-1.0) }
    }

    /// Forces, and torques and energies as forces across the largest grid.
    async fn bodies(&self, world: &World, name: &'static str) -> Result<Option<Check>> {
        let bodies = &self.loaded.bodies;
        let carriers: Vec<_> = (0..bodies.len()).filter(|&body| !bodies[body].kind.fields.is_empty()).collect();
        let sample: Vec<_> = reference::sample(carriers.len(), BODY_SAMPLE).into_iter().map(|i| carriers[i]).collect();
        let lever = bodies.iter().flat_map(|body| &body.kind.fields).map(|field| field.reach()).fold(0.0, f64::max);
        let flatten = |forces: Vec<FieldForce>, energy: f64| -> Vec<DVec3> {
            let energy = (sample.len() == carriers.len()).then_some(DVec3::X * energy / lever);
            forces.into_iter().flat_map(|it| [it.force, it.torque / lever]).chain(energy).collect()
        };
        let found = world.read_field_forces().await?;
        let found = flatten(sample.iter().map(|&body| found.bodies[body]).collect(), found.energy);
        let exact = |loaded: &LoadedScene, _| {
            let (forces, energies): (_, Vec<_>) = reference::field_forces(loaded, &sample).into_iter().unzip();
            flatten(forces, energies.iter().sum())
        };
        Ok((lever > 0.0).then(|| self.compare(name, found, exact)))
    }

    fn particles(&self, name: &'static str) -> Option<Check> {
        let sample = reference::sample(self.loaded.particles.len(), PARTICLE_SAMPLE);
        let gravity = reference::gravity(&self.loaded, &sample);
        let exact = |loaded: &LoadedScene, time| {
            let fields = reference::field_accelerations(loaded, &sample, time);
            fields.into_iter().zip(&gravity).map(|(field, (pull, _))| field + pull + loaded.scene.gravity).collect()
        };
        let check = self.compare(name, sample.iter().map(|&particle| self.accelerations[particle]).collect(), exact);
        let tree = self.loaded.scene.nbody.as_ref().filter(|nbody| nbody.method == Method::Tree);
        let limit = check.limit + tree.map_or(0.0, |nbody| 1.5 * nbody.tolerance);
        (!sample.is_empty()).then_some(Check { limit, ..check })
    }
}

/// The particles' last move, with the same random numbers. A solid would have changed it.
fn last_step(Held { loaded: mut expected, accelerations, .. }: Held, end: &Held, step: u32) -> Option<Check> {
    let start = expected.particles.positions.clone();
    if expected.scene.thermostat.is_some() {
        expected.particles.positions = reference::diffused(&expected, &accelerations, step);
    } else {
        reference::begin_step(&mut expected, &accelerations);
    }
    let is_free = !start.is_empty() && !expected.bodies.iter().any(|body| body.kind.has_solid());
    let rms = |ends: &[DVec3], others: &[DVec3]| {
        (ends.iter().zip(others).map(|(a, b)| a.distance_squared(*b)).sum::<f64>() / ends.len() as f64).sqrt()
    };
    let moved = rms(&expected.particles.positions, &start) + 0.01 * end.size() + f64::MIN_POSITIVE;
    let error = rms(&expected.particles.positions, &end.loaded.particles.positions) / moved;
    is_free.then_some(Check { name: "the last step", error, limit: 1e-3 })
}
