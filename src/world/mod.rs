//! Where the systems meet: the order of a step, and reading results back.

mod bodies;
mod cloths;
mod coupling;
mod cpu_particles;
mod diagnostics;
mod fields;
mod origin;
mod parameters;
mod particle_reads;
mod particles;
#[cfg(not(target_family = "wasm"))]
mod rank;
mod snapshot;
#[cfg(test)]
mod tests;

pub use diagnostics::Diagnostics;
pub use fields::FieldForces;
use origin::Origin;
pub use particle_reads::{ParticlePositions, ParticleState};
use particles::ParticleSystem;
#[cfg(not(target_family = "wasm"))]
pub use rank::Rank;
use snapshot::Start;

use crate::cloth::Cloths;
use crate::fields::Fields;
use crate::gpu::{Gpu, Program, Recording};
use crate::rigid::Bodies;
use crate::scene::{LoadedScene, Units};
use crate::{Error, Result};

/// A running simulation.
///
/// Stepping only queues work. Each `read_` method captures the state at the moment of the call and gives a future,
/// which borrows nothing: keep stepping, and await it when convenient.
pub struct World {
    device: Option<Device>,
    particles: ParticleSystem,
    /// Only a world with a device has them.
    bodies: Option<Bodies>,
    /// Only a scene with cloth or figures has them.
    cloths: Option<Cloths>,
    fields: Option<Fields>,
    clock: Clock,
    units: Units,
    origin: Origin,
}

struct Device {
    gpu: Gpu,
    /// The step that starts from each side of the ping-pong buffers.
    steps: [Program; 2],
}

impl Device {
    fn new(gpu: &Gpu, particles: &ParticleSystem) -> Result<Self> {
        let step_from = |side| {
            let mut recording = Recording::default();
            particles.record_step(&mut recording, side);
            gpu.compile(recording)
        };
        Ok(Self { gpu: gpu.clone(), steps: [step_from(0)?, step_from(1)?] })
    }
}

/// A result from either engine.
type Reading<T> = std::pin::Pin<Box<dyn Future<Output = Result<T>>>>;

fn at_hand<T: 'static>(value: T) -> Reading<T> {
    Box::pin(std::future::ready(Ok(value)))
}

/// How far a world has come.
#[derive(Clone, Copy)]
struct Clock {
    step: u64,
    dt: f64,
}

impl Clock {
    fn time(self) -> f64 {
        self.step as f64 * self.dt
    }

    /// The current side of the ping-pong buffers.
    fn side(self) -> usize {
        (self.step % 2) as usize
    }

    fn diverged(self, what: impl std::fmt::Display) -> Error {
        Error::diverged(self.step, what)
    }
}

impl World {
    /// Puts a scene on a device. With the `ias15` integrator the CPU steps the particles, and the device draws them.
    pub async fn new(loaded: &LoadedScene, gpu: &Gpu) -> Result<Self> {
        Self::build(loaded, gpu, Start::fresh(loaded)).await
    }

    /// Runs a scene of particles on the CPU, with no device. [`Self::step`] then returns when the steps are done.
    pub fn on_cpu(loaded: &LoadedScene) -> Result<Self> {
        Self::build_on_cpu(loaded, Start::fresh(loaded))
    }

    async fn build(loaded: &LoadedScene, gpu: &Gpu, Start { origin, clock, snapshot }: Start<'_>) -> Result<Self> {
        gpu.checked(|| {
            let mut bodies = Bodies::new(gpu, loaded, snapshot)?;
            let cloths = Cloths::new(gpu, loaded, &mut bodies, snapshot)?;
            let particles = ParticleSystem::new(gpu, loaded, &bodies, snapshot)?;
            let (device, units) = (Some(Device::new(gpu, &particles)?), loaded.scene.units);
            let mut world =
                Self { device, particles, bodies: Some(bodies), cloths, fields: None, clock, units, origin };
            world.start_fields(loaded, snapshot)?;
            world.couple()?;
            snapshot.map_or(Ok(()), |snapshot| world.particles.restore_forces(snapshot))?;
            world.bodies()?.prepare().map(|()| world)
        })
        .await
    }

    fn build_on_cpu(loaded: &LoadedScene, Start { origin, clock, snapshot }: Start) -> Result<Self> {
        loaded.check_for_cpu()?;
        if snapshot.is_some_and(Bodies::are_in) {
            return Err(Error::needs_gpu("bodies"));
        }
        let (particles, units) = (ParticleSystem::on_cpu(None, loaded, snapshot)?, loaded.scene.units);
        Ok(Self { device: None, particles, bodies: None, cloths: None, fields: None, clock, units, origin })
    }

    /// Advances by `steps` time steps.
    pub fn step(&mut self, steps: u32) -> Result<()> {
        if self.fields.as_mut().is_some_and(|fields| std::mem::take(&mut fields.is_stale)) {
            self.refresh_fields()?;
        }
        self.particles.step_on_cpu(steps, self.device.as_ref().map(|device| &device.gpu), self.clock)?;
        if let Some(Device { gpu, steps: programs }) = &self.device {
            gpu.run(programs.iter().cycle().skip(self.clock.side()).take(steps as usize))?;
        }
        self.count_steps(steps)
    }

    /// Takes all but the particles through `steps`.
    fn count_steps(&mut self, steps: u32) -> Result<()> {
        self.bodies.as_mut().map_or(Ok(()), |bodies| bodies.step(steps))?;
        self.clock.step += u64::from(steps);
        Ok(())
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.clock.step
    }

    /// The simulated time.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// The length of one step.
    pub fn dt(&self) -> f64 {
        self.clock.dt
    }

    /// The device that the world runs on, or draws with.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.device.as_ref().map(|device| &device.gpu)
    }

    /// Resolves when the steps asked for so far are done. It fails if the run has blown up.
    pub fn idle(&self) -> impl Future<Output = Result<()>> + use<> {
        let idle = self.bodies.as_ref().map(Bodies::idle).zip(self.gpu().map(Gpu::idle));
        let (particles, cloths) = (self.check_particles(), self.check_cloths());
        async move {
            let Some((bodies, gpu)) = idle else { return particles.await };
            bodies.await.and(gpu.await).and(particles.await).and(cloths.await)
        }
    }
}
