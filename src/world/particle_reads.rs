//! Reading the particles back, from either engine.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};

use super::particles::{Engine, GpuSystem};
use super::{Reading, World, at_hand};
use crate::gpu::{Buffer, Recording};
use crate::nbody::Wanted;
use crate::particles::{Particles, Side};
use crate::snapshot::Draft;
use crate::{Error, Result, Totals};

/// Every particle at one step, in the input's order and units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleState {
    /// The step that this shows.
    pub step: u64,
    /// The masses, as they were given.
    pub masses: Arc<[f64]>,
    /// The positions.
    pub positions: Vec<DVec3>,
    /// The velocities.
    pub velocities: Vec<DVec3>,
    /// The accelerations at these positions, uniform gravity included.
    pub accelerations: Vec<DVec3>,
}

/// Where every particle is at one step, in the input's order and units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticlePositions {
    /// The step that this shows.
    pub step: u64,
    /// The positions.
    pub positions: Vec<DVec3>,
}

impl World {
    /// The number of particles.
    pub fn particle_count(&self) -> usize {
        self.particles.masses.len()
    }

    /// The particles' buffers, and which side of the positions is current. The other holds the step before.
    pub(crate) fn particle_buffers(&self) -> Option<(&Particles, Side)> {
        let buffers = match &self.particles.engine {
            Engine::Gpu(system) => &system.state,
            Engine::Cpu(system) => system.mirror.as_ref()?,
        };
        Some((buffers, self.clock.side()))
    }

    /// Reads every particle's whole state.
    pub fn read_particles(&self) -> impl Future<Output = Result<ParticleState>> + use<> {
        let (masses, positions) = (self.particles.masses.clone(), self.read_particle_positions());
        let (velocities, accelerations) = match &self.particles.engine {
            Engine::Cpu(system) => (at_hand(system.engine.velocities()), at_hand(system.engine.accelerations())),
            Engine::Gpu(system) => {
                let Particles { frame, ref velocities, ref accelerations, .. } = system.state;
                let to_user = move |a: Vec3| a.as_dvec3() * frame.acceleration();
                let velocities = self.read_column("velocity", velocities, move |v| frame.velocity_out(v));
                (velocities, self.read_column("acceleration", accelerations, to_user))
            }
        };
        async move {
            let ParticlePositions { step, positions } = positions.await?;
            Ok(ParticleState {
                step,
                masses,
                positions,
                velocities: velocities.await?,
                accelerations: accelerations.await?,
            })
        }
    }

    /// Reads only the positions, which takes a third as long.
    pub fn read_particle_positions(&self) -> impl Future<Output = Result<ParticlePositions>> + use<> {
        let clock = self.clock;
        let positions = match &self.particles.engine {
            Engine::Cpu(system) => system.if_sound(system.engine.positions()),
            Engine::Gpu(system) => {
                let Particles { frame, ref positions, .. } = system.state;
                self.read_column("position", &positions[clock.side()], move |x| frame.position_out(x, clock.time()))
            }
        };
        async move { Ok(ParticlePositions { step: clock.step, positions: positions.await? }) }
    }

    pub(super) fn save_particles(&self, draft: &mut Draft) {
        let (clock, GpuSystem { state, gravity, .. }) = match &self.particles.engine {
            Engine::Gpu(system) => (self.clock, (**system).clone()),
            Engine::Cpu(system) => return system.engine.save(draft),
        };
        draft.include(self.read_settled(move |gpu| {
            let mut draft = Draft::new(clock.step);
            state.save(gpu, &mut draft, clock.side());
            gravity.save(gpu, &mut draft);
            Ok(draft.finish())
        }));
    }

    /// Fails if the particles have blown up, and names the step at which they did.
    pub(super) fn check_particles(&self) -> Reading<()> {
        let system = match &self.particles.engine {
            Engine::Cpu(system) => return system.if_sound(()),
            Engine::Gpu(system) if system.state.count == 0 => return at_hand(()),
            Engine::Gpu(system) => system,
        };
        let (clock, state) = (self.clock, system.state.clone());
        let since = self.read_settled(move |gpu| Ok(state.steps_since_fault(gpu, clock.side())));
        let fault = move |since: u32| Err(Error::diverged(clock.step - u64::from(since), "the particles"));
        Box::pin(async move { since.await?.map_or(Ok(()), fault) })
    }

    /// The particles' totals, and the sampled force error.
    pub(super) fn measure_particles(&self) -> Reading<(Totals, f64)> {
        let (clock, system) = match &self.particles.engine {
            Engine::Gpu(system) => (self.clock, (**system).clone()),
            Engine::Cpu(system) => return system.if_sound((system.totals(&self.particles.masses), 0.0)),
        };
        self.read_settled(move |gpu| {
            let mut potentials = Recording::default();
            system.gravity.record(&mut potentials, &system.state, clock.side(), Wanted::Potentials);
            gpu.run_once(potentials)?;
            system.measure(clock)
        })
    }

    fn read_column(
        &self,
        name: &'static str,
        buffer: &Buffer<Vec4>,
        to_user: impl Fn(Vec3) -> DVec3 + 'static,
    ) -> Reading<Vec<DVec3>> {
        let (clock, buffer) = (self.clock, buffer.clone());
        let items = self.read_settled(move |gpu| Ok(gpu.read(&buffer)));
        Box::pin(async move {
            let items = items.await?;
            match items.iter().position(|item| !item.is_finite()) {
                Some(index) => Err(clock.diverged(format_args!("the {name} of particle {}", index + 1))),
                None => Ok(items.iter().map(|item| to_user(item.truncate())).collect()),
            }
        })
    }
}
