//! Mutual gravity.

mod cpu;
mod direct;
#[cfg(test)]
mod tests;

use glam::Vec4;

pub use cpu::CpuParticles;
use direct::DirectSum;

use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};
use crate::particles::{Particles, Pulls, Side};
use crate::scene::LoadedScene;
use crate::shaders::nbody::Direct;

/// What a force pass leaves in its [`Pulls`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Accelerations,
    /// Accelerations, and potentials too.
    Potentials,
}

/// The bodies as the force kernels see them.
#[derive(Clone, Copy)]
struct Sources<'a> {
    count: u32,
    bodies: &'a Buffer<Vec4>,
    softenings: &'a Buffer<f32>,
}

impl Sources<'_> {
    fn is_mixed(&self) -> bool {
        self.softenings.len() > 1
    }
}

enum Solver {
    /// The scene has no `nbody`.
    Absent,
    Direct(DirectSum),
}

/// The particles' pull on one another, on the device.
pub(crate) struct Gravity {
    pub pulls: Pulls,
    solver: Solver,
    /// Half of each body's squared softening, or one entry for all.
    softenings: Buffer<f32>,
}

impl Gravity {
    pub fn new(gpu: &Gpu, loaded: &LoadedScene, particles: &Particles) -> Result<Self> {
        let (frame, count) = (particles.frame, particles.count);
        let half_square = |length: f64| ((length / frame.length).powi(2) as f32).max(Direct::SOFTENING_FLOOR) / 2.0;
        let softenings = match loaded.sets.as_slice() {
            [first, rest @ ..] if rest.iter().all(|set| set.softening == first.softening) => {
                vec![half_square(first.softening)]
            }
            _ => loaded.per_particle(|set| half_square(set.softening)),
        };
        let scale = loaded.gravitational_constant * frame.mass / frame.length / frame.speed.powi(2);
        let (solver, pulls) = match &loaded.scene.nbody {
            None => (Solver::Absent, Pulls::new(gpu, count, 0, 0.0)?),
            Some(_) => (Solver::Direct(DirectSum::fastest(gpu, count)), DirectSum::pulls(gpu, count, scale)?),
        };
        Ok(Self { pulls, solver, softenings: gpu.upload("softening lengths", &softenings)? })
    }

    /// Fills [`Self::pulls`] for the positions on `side`.
    pub fn record(&self, recording: &mut Recording, particles: &Particles, side: Side, wanted: Wanted) {
        let sources =
            Sources { count: particles.count, bodies: &particles.positions[side], softenings: &self.softenings };
        match &self.solver {
            Solver::Absent => {}
            Solver::Direct(sum) => sum.record(recording, sources, &self.pulls, wanted),
        }
    }
}
