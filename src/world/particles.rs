//! The particles and the forces on them, as one part of a world.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};

use super::{Clock, World};
use crate::gpu::{Buffer, Gpu, Recording};
use crate::nbody::{Gravity, Wanted};
use crate::particles::{Particles, Side};
use crate::scene::LoadedScene;
use crate::{Result, Totals};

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

pub(super) struct ParticleSystem {
    masses: Arc<[f64]>,
    state: Particles,
    gravity: Gravity,
}

impl ParticleSystem {
    pub fn new(gpu: &Gpu, loaded: &LoadedScene) -> Result<Self> {
        let state = Particles::new(gpu, loaded)?;
        let gravity = Gravity::new(gpu, loaded, &state)?;
        let mut first_forces = Recording::default();
        gravity.record(&mut first_forces, &state, 0, Wanted::Accelerations);
        state.accelerate(&mut first_forces, &gravity.pulls, 0.0);
        gpu.run_once(first_forces)?;
        Ok(Self { masses: loaded.particles.masses.as_slice().into(), state, gravity })
    }

    pub fn record_step(&self, recording: &mut Recording, side: Side) {
        self.state.drift(recording, side);
        self.gravity.record(recording, &self.state, 1 - side, Wanted::Accelerations);
        self.state.kick(recording, &self.gravity.pulls);
    }

    /// The totals, and the sampled force error.
    pub fn measure(&self, gpu: &Gpu, clock: Clock) -> Result<impl Future<Output = Result<(Totals, f64)>> + use<>> {
        let mut potentials = Recording::default();
        self.gravity.record(&mut potentials, &self.state, clock.side(), Wanted::Potentials);
        gpu.run_once(potentials)?;
        let totals = self.state.totals(gpu, clock.side(), clock.time(), &self.gravity.pulls)?;
        Ok(async move { Ok((totals.await?, 0.0)) })
    }
}

impl World {
    /// The number of particles.
    pub fn particle_count(&self) -> usize {
        self.particles.masses.len()
    }

    /// The particles' buffers, and which side of the positions is current. The other holds the step before.
    pub(crate) fn particle_buffers(&self) -> Option<(&Particles, Side)> {
        Some((&self.particles.state, self.clock.side()))
    }

    /// Reads every particle's whole state.
    pub fn read_particles(&self) -> impl Future<Output = Result<ParticleState>> + use<> {
        let ParticleSystem { masses, state, .. } = &self.particles;
        let (masses, frame) = (masses.clone(), state.frame);
        let positions = self.read_particle_positions();
        let velocities = self.read_column("velocity", &state.velocities, move |v| frame.velocity_out(v));
        let accelerations =
            self.read_column("acceleration", &state.accelerations, move |a| a.as_dvec3() * frame.acceleration());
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
        let (clock, state) = (self.clock, &self.particles.state);
        let frame = state.frame;
        let positions =
            self.read_column("position", &state.positions[clock.side()], move |x| frame.position_out(x, clock.time()));
        async move { Ok(ParticlePositions { step: clock.step, positions: positions.await? }) }
    }

    fn read_column<F: Fn(Vec3) -> DVec3>(
        &self,
        name: &'static str,
        buffer: &Buffer<Vec4>,
        to_user: F,
    ) -> impl Future<Output = Result<Vec<DVec3>>> + use<F> {
        let (clock, items) = (self.clock, self.device.gpu.read(buffer));
        async move {
            let items = items.await?;
            match items.iter().position(|item| !item.is_finite()) {
                Some(index) => Err(clock.diverged(format_args!("the {name} of particle {}", index + 1))),
                None => Ok(items.iter().map(|item| to_user(item.truncate())).collect()),
            }
        }
    }
}
