//! Particles that the CPU steps, as one part of a world.

use glam::{DVec3, Vec4};

use super::{Clock, Reading};
use crate::gpu::Gpu;
use crate::particles::Particles;
use crate::scene::LoadedScene;
use crate::{CpuParticles, Result, Snapshot, Totals};

pub(super) struct CpuSystem {
    pub engine: CpuParticles,
    /// A copy on the world's device, if it has one, to draw from.
    pub mirror: Option<Particles>,
    uniform_gravity: DVec3,
}

impl CpuSystem {
    pub fn new(gpu: Option<&Gpu>, loaded: &LoadedScene, snapshot: Option<&Snapshot>) -> Result<Self> {
        let mirror = gpu.map(|gpu| Particles::new(gpu, loaded, snapshot)).transpose()?;
        Ok(Self { engine: CpuParticles::starting(loaded, snapshot)?, mirror, uniform_gravity: loaded.scene.gravity })
    }

    /// Takes `steps` steps from `clock`, and leaves the last two on the mirror's two sides.
    pub fn step(&mut self, steps: u32, masses: &[f64], gpu: Option<&Gpu>, mut clock: Clock) -> Result<()> {
        let (Some(mirror), Some(gpu)) = (&self.mirror, gpu) else { return self.engine.step(steps) };
        let frame = mirror.frame;
        for part in [steps.saturating_sub(1), steps.min(1)] {
            self.engine.step(part)?;
            clock.step += u64::from(part);
            let place = |(x, mass): (_, &f64)| frame.position_in(x, clock.time()).extend((mass / frame.mass) as f32);
            let positions: Vec<Vec4> = self.engine.positions().into_iter().zip(masses).map(place).collect();
            gpu.write(&mirror.positions[clock.side()], 0, &positions)?;
        }
        let velocities: Vec<Vec4> =
            self.engine.velocities().into_iter().map(|v| frame.velocity_in(v).extend(0.0)).collect();
        gpu.write(&mirror.velocities, 0, &velocities)
    }

    /// A step that failed leaves a state that is no result.
    pub fn if_sound<T: 'static>(&self, value: T) -> Reading<T> {
        Box::pin(std::future::ready(self.engine.check().map(|()| value)))
    }

    pub fn retune(&mut self, loaded: &LoadedScene) -> Result<()> {
        self.uniform_gravity = loaded.scene.gravity;
        self.engine.retune(loaded)
    }

    pub fn totals(&self, masses: &[f64]) -> Totals {
        let (x, v, potentials) = (self.engine.positions(), self.engine.velocities(), self.engine.potentials());
        let share =
            |i: usize| Totals::of_point(masses[i], x[i], v[i], potentials[i] / 2.0 - self.uniform_gravity.dot(x[i]));
        (0..masses.len()).map(share).sum()
    }
}
