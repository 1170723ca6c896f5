//! Particles under gravity: the definition that every engine must agree with.

use glam::DVec3;

use crate::scene::{Integrator, LoadedScene};
use crate::{Totals, parallel};

/// The acceleration and the potential per unit mass at each of `targets`, from mutual gravity alone.
///
/// A particle does not act on itself, and a coincident pair without softening adds nothing. Without `nbody`, all is zero.
pub fn gravity(loaded: &LoadedScene, targets: &[usize]) -> Vec<(DVec3, f64)> {
    if loaded.scene.nbody.is_none() {
        return vec![(DVec3::ZERO, 0.0); targets.len()];
    }
    let (masses, positions) = (&loaded.particles.masses, &loaded.particles.positions);
    let half_squares = loaded.per_particle(|set| set.softening * set.softening / 2.0);
    let at = |&target: &usize| {
        let (mut acceleration, mut potential) = (DVec3::ZERO, 0.0);
        for source in 0..masses.len() {
            let offset = positions[source] - positions[target];
            let squared = offset.length_squared() + half_squares[source] + half_squares[target];
            if source != target && squared > 0.0 {
                let depth = loaded.gravitational_constant * masses[source] / squared.sqrt();
                acceleration += offset * (depth / squared);
                potential -= depth;
            }
        }
        (acceleration, potential)
    };
    parallel::map(targets.chunks(64), |chunk| chunk.iter().map(at).collect::<Vec<_>>()).concat()
}

/// Every particle's acceleration, with uniform gravity.
pub fn accelerations(loaded: &LoadedScene) -> Vec<DVec3> {
    let all: Vec<usize> = (0..loaded.particles.len()).collect();
    gravity(loaded, &all).into_iter().map(|(mutual, _)| mutual + loaded.scene.gravity).collect()
}

/// The mass, energies and momenta.
pub fn totals(loaded: &LoadedScene) -> Totals {
    let all: Vec<usize> = (0..loaded.particles.len()).collect();
    let share = |((m, x, v), (_, potential)): (_, (_, f64))| {
        Totals::of_point(m, x, v, potential / 2.0 - loaded.scene.gravity.dot(x))
    };
    loaded.particles.iter().zip(gravity(loaded, &all)).map(share).sum::<Totals>().in_units(loaded.scene.units)
}

/// Advances `loaded.particles` by symplectic Euler if the scene asks for it, and otherwise by leapfrog.
pub fn step(loaded: &mut LoadedScene, steps: u32) {
    let mut current = accelerations(loaded);
    for _ in 0..steps {
        begin_step(loaded, &current);
        current = accelerations(loaded);
        end_step(loaded, &current);
    }
}

/// The part of a step that uses the accelerations at its start: a kick and the drift.
pub fn begin_step(loaded: &mut LoadedScene, a: &[DVec3]) {
    let (dt, euler, decay) = (loaded.scene.dt, loaded.integrator() == Integrator::Euler, half_decay(loaded));
    let (x, v) = (&mut loaded.particles.positions, &mut loaded.particles.velocities);
    for i in 0..x.len() {
        v[i] = if euler { (v[i] + a[i] * dt) * decay[i] * decay[i] } else { v[i] * decay[i] + a[i] * dt / 2.0 };
        x[i] += v[i] * dt;
    }
}

/// The part of a step that uses the accelerations at its end: leapfrog's second kick.
pub fn end_step(loaded: &mut LoadedScene, a: &[DVec3]) {
    if loaded.integrator() != Integrator::Euler {
        let (dt, decay) = (loaded.scene.dt, half_decay(loaded));
        for (i, v) in loaded.particles.velocities.iter_mut().enumerate() {
            *v = (*v + a[i] * dt / 2.0) * decay[i];
        }
    }
}

/// What damping leaves of each velocity after half a step.
fn half_decay(loaded: &LoadedScene) -> Vec<f64> {
    loaded.per_particle(|set| (-set.damping * loaded.scene.dt / 2.0).exp())
}

/// The L2 norm of the differences over that of the exact values, for `(value, exact)` pairs. Equal values give zero.
pub fn relative_l2_error(pairs: impl IntoIterator<Item = (DVec3, DVec3)>) -> f64 {
    let (error, norm) = (pairs.into_iter()).fold((0.0, 0.0), |(error, norm), (value, exact)| {
        (error + value.distance_squared(exact), norm + exact.length_squared())
    });
    if error == 0.0 { 0.0 } else { (error / norm).sqrt() }
}
