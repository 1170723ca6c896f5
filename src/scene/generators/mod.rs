//! Sources of particles that follow from a few numbers and the scene's seed.
//!
//! All arithmetic is IEEE or `libm`, so a seed gives the same bits on every platform.

mod equilibrium;
mod galaxy;
mod orbits;
mod random;
mod spheres;
#[cfg(test)]
mod tests;

pub use galaxy::Galaxy;
pub use orbits::{Orbit, Orbits};
pub use spheres::{ColdSphere, Hernquist, Plummer};

use glam::DVec3;

pub(super) use self::random::Random;
pub(super) use self::spheres::{one, standard_scale};
use super::check;
use crate::formats::{ParticleFile, ParticleTable};
use crate::{Result, limits, parallel};

/// The particles that share one random stream, and so one thread.
const CHUNK: usize = 4096;

/// What a generator takes from its scene.
pub(super) struct Context<'a> {
    pub g: f64,
    pub seed: u64,
    /// The index of the set, so that two sets with the same settings differ.
    pub set: usize,
    pub path: &'a str,
}

/// The value of one of a set's source keys.
pub(super) trait Generator {
    /// Checks the settings, which are at `path`.
    fn validate(&self, path: &str) -> Result<()>;
    /// The number of particles.
    fn count(&self) -> usize;
    /// The particles, with their centre of mass at rest at the origin.
    fn generate(&self, context: &Context) -> Result<ParticleFile>;
}

/// The checks that all random models share.
fn validate_model(path: &str, count: usize, mass: f64, size: (&str, f64)) -> Result<()> {
    limits::PARTICLES.check(count, &format!("{path}.count"))?;
    check::positive(path, "mass", mass)?;
    check::positive(path, size.0, size.1)
}

/// A position and a velocity.
type Phase = (DVec3, DVec3);

/// With its opposite through the origin.
fn mirrored((position, velocity): Phase) -> [Phase; 2] {
    [(position, velocity), (-position, -velocity)]
}

/// Builds a model in units where G, its mass and its scale are 1, and hands it over in the user's.
struct Model<'a> {
    context: &'a Context<'a>,
    table: ParticleTable,
}

impl<'a> Model<'a> {
    fn new(context: &'a Context, count: usize) -> Result<Self> {
        Ok(Self { context, table: ParticleTable::with_room(count, context.path)? })
    }

    /// Adds `count` particles that weigh `mass` together, drawing `N` at a time.
    fn add<const N: usize>(&mut self, count: usize, mass: f64, draw: impl Fn(&mut Random) -> [Phase; N] + Sync) {
        let (start, seed, set) = (self.table.len(), self.context.seed, self.context.set);
        let ParticleTable { masses, positions, velocities } = &mut self.table;
        masses.resize(start + count, mass / count as f64);
        positions.resize(start + count, DVec3::ZERO);
        velocities.resize(start + count, DVec3::ZERO);
        let chunks = positions[start..].chunks_mut(CHUNK).zip(velocities[start..].chunks_mut(CHUNK));
        parallel::map(chunks.enumerate(), |(chunk, (positions, velocities))| {
            let mut random = Random::new(seed, set, start + chunk * CHUNK);
            let phases = std::iter::repeat_with(|| draw(&mut random)).flatten();
            positions.iter_mut().zip(velocities).zip(phases).for_each(|((x, v), phase)| (*x, *v) = phase);
        });
    }

    fn finish(mut self, mass: f64, scale: f64) -> ParticleTable {
        let speed = (self.context.g * mass / scale).sqrt();
        let (centre, drift) = self.table.centre_of_mass();
        self.table.masses.iter_mut().for_each(|m| *m *= mass);
        self.table.positions.iter_mut().for_each(|x| *x = (*x - centre) * scale);
        self.table.velocities.iter_mut().for_each(|v| *v = (*v - drift) * speed);
        self.table
    }
}
