//! The CPU engine: a SIMD direct sum, with fixed-step and adaptive integrators.
//!
//! The state is always f64 and in the user's units; `nbody.precision` is that of the force sum.

mod forces;
mod ias15;
mod kernel;
mod radau;

use glam::DVec3;

use self::forces::Forces;
use self::ias15::Ias15;
use crate::particles::Motion;
use crate::scene::{Integrator, LoadedScene};
use crate::snapshot::Draft;
use crate::{Error, Result, Snapshot};

/// Particles that are stepped on the CPU. The results have the same bits whatever the number of threads.
pub struct CpuParticles {
    state: State,
    stepper: Stepper,
    dt: f64,
    steps_taken: u64,
    failure: Option<Error>,
}

/// Between steps, `forces` is up to date with `positions`.
struct State {
    positions: Vec<DVec3>,
    velocities: Vec<DVec3>,
    dampings: Vec<f64>,
    forces: Forces,
}

/// The fixed-step integrators hold the factor by which damping scales each velocity at a kick.
enum Stepper {
    Leapfrog(Vec<f64>),
    Euler(Vec<f64>),
    Ias15(Box<Ias15>),
}

impl CpuParticles {
    /// Takes the scene's particles and sums their first forces.
    pub fn new(loaded: &LoadedScene) -> Result<Self> {
        Self::starting(loaded, None)
    }

    /// Starts from the snapshot, if there is one.
    pub(crate) fn starting(loaded: &LoadedScene, snapshot: Option<&Snapshot>) -> Result<Self> {
        let (table, dt) = (&loaded.particles, loaded.scene.dt);
        let decay = |time: f64| loaded.per_particle(|set| libm::exp(-set.damping * time));
        let stepper = match loaded.integrator() {
            Integrator::Leapfrog => Stepper::Leapfrog(decay(dt / 2.0)),
            Integrator::Euler => Stepper::Euler(decay(dt)),
            Integrator::Ias15 => Stepper::Ias15(Box::new(Ias15::new(table.len(), snapshot)?)),
        };
        let Motion { positions, velocities } = match snapshot {
            Some(snapshot) => Motion::saved(snapshot, table.len(), dt)?,
            None => Motion { positions: table.positions.clone(), velocities: table.velocities.clone() },
        };
        let mut state = State {
            positions,
            velocities,
            dampings: loaded.per_particle(|set| set.damping),
            forces: Forces::new(loaded),
        };
        state.forces.update(&state.positions);
        state.check_finite().map_err(|cause| Error::out_of_range(format!("at the start, {cause}")))?;
        Ok(Self { state, stepper, dt, steps_taken: snapshot.map_or(0, Snapshot::step), failure: None })
    }

    pub(crate) fn save(&self, draft: &mut Draft) {
        if let Some(failure) = &self.failure {
            return draft.include(std::future::ready(Err(failure.clone())));
        }
        Motion::save(draft, &self.state.positions, &self.state.velocities);
        if let Stepper::Ias15(ias15) = &self.stepper {
            ias15.save(draft);
        }
    }

    /// From now on, sums the forces on `own` alone. Every rank integrates all the particles, to the same bits.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn share(&mut self, own: std::ops::Range<usize>, gather: forces::Gather) {
        self.state.forces.portion = Some((own, gather));
    }

    /// Takes up the scene's present gravity and softening.
    pub(crate) fn retune(&mut self, loaded: &LoadedScene) -> Result<()> {
        self.state.forces = Forces::new(loaded);
        self.state.forces.update(&self.state.positions);
        self.state.check_finite().map_err(Error::out_of_range)
    }

    /// Takes `steps` steps of the scene's `dt`. After an error, every later call gives the same error.
    pub fn step(&mut self, steps: u32) -> Result<()> {
        for _ in 0..steps {
            if self.failure.is_some() {
                break;
            }
            self.steps_taken += 1;
            let outcome = self.step_once().and_then(|()| self.state.check_finite());
            let diverged =
                outcome.err().map(|cause| Error::out_of_range(format!("at step {}, {cause}", self.steps_taken)));
            self.failure = self.state.forces.failure.clone().or(diverged);
        }
        self.check()
    }

    /// Fails if a step has.
    pub(crate) fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn step_once(&mut self) -> Result<(), String> {
        let (state, dt) = (&mut self.state, self.dt);
        match &mut self.stepper {
            Stepper::Leapfrog(decay) => {
                state.kick(|body, v, a| v * decay[body] + a * (dt / 2.0));
                state.drift(dt);
                state.kick(|body, v, a| (v + a * (dt / 2.0)) * decay[body]);
            }
            Stepper::Euler(decay) => {
                state.kick(|body, v, a| (v + a * dt) * decay[body]);
                state.drift(dt);
            }
            Stepper::Ias15(ias15) => ias15.step(state, dt)?,
        }
        Ok(())
    }

    /// Each particle's position.
    pub fn positions(&self) -> Vec<DVec3> {
        self.state.positions.clone()
    }

    /// Each particle's velocity.
    pub fn velocities(&self) -> Vec<DVec3> {
        self.state.velocities.clone()
    }

    /// Each particle's acceleration, from mutual and uniform gravity.
    pub fn accelerations(&self) -> Vec<DVec3> {
        (0..self.state.positions.len()).map(|body| self.state.forces.acceleration(body)).collect()
    }

    /// The potential per unit mass at each particle, from mutual gravity alone.
    pub fn potentials(&self) -> Vec<f64> {
        (0..self.state.positions.len()).map(|body| self.state.forces.potential(body)).collect()
    }
}

impl State {
    fn kick(&mut self, new_velocity: impl Fn(usize, DVec3, DVec3) -> DVec3) {
        for (body, velocity) in self.velocities.iter_mut().enumerate() {
            *velocity = new_velocity(body, *velocity, self.forces.acceleration(body));
        }
    }

    fn drift(&mut self, dt: f64) {
        self.positions.iter_mut().zip(&self.velocities).for_each(|(position, velocity)| *position += *velocity * dt);
        self.forces.update(&self.positions);
    }

    fn check_finite(&self) -> Result<(), String> {
        let finite =
            |body: usize| (self.positions[body] + self.velocities[body] + self.forces.acceleration(body)).is_finite();
        let lost = (0..self.positions.len()).find(|&body| !finite(body));
        lost.map_or(Ok(()), |body| {
            Err(format!("particle {} stopped being finite: the time step may be too long", body + 1))
        })
    }
}
