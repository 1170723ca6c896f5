//! What fields do to particles.

use super::{Grids, Occasion, analytic_terms, rescaling};
use crate::Result;
use crate::broad_phase::BroadPhase;
use crate::gpu::{Buffer, Gpu, Recording};
use crate::particles::{Particles, Side};
use crate::scene::{LoadedScene, Matter, Scene};
use crate::shaders::UserUnits;
use crate::shaders::fields::{CollideParticles, PushParticles, SteerParticles};

/// How strongly each particle feels the potentials of each key.
pub(super) struct Couplings {
    pub keys: Vec<String>,
    /// The number of particles.
    pub count: u32,
    /// The strongest, by which the others are divided.
    pub peak: f64,
    columns: Buffer<f32>,
}

/// What becomes of the potentials' forces on particles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Push {
    /// They are added to the accelerations if this is true, and otherwise replace them.
    Accelerate(bool),
    /// Only the bodies' sums get them.
    Measure,
}

impl Couplings {
    pub fn new(gpu: &Gpu, loaded: &LoadedScene, particles: &Particles) -> Result<Self> {
        let all = || loaded.couplings.values().flatten();
        let peak = all().map(|coupling| coupling.abs()).fold(0.0, f64::max);
        let columns: Vec<f32> = all().map(|coupling| (coupling / peak.max(f64::MIN_POSITIVE)) as f32).collect();
        let keys = loaded.couplings.keys().cloned().collect();
        Ok(Self { keys, count: particles.count, peak, columns: gpu.upload("couplings", &columns)? })
    }

    /// Says whether any particle is coupled.
    pub fn push(
        &self,
        recording: &mut Recording,
        grids: &Grids,
        (particles, side): (&Particles, Side),
        push: Push,
    ) -> bool {
        if self.peak == 0.0 {
            return false;
        }
        let Grids { placed, values, space, limbs, broad_phase: BroadPhase { boxes, cells }, .. } = grids;
        let kernel = PushParticles {
            to_bodies: to_bodies(grids, particles),
            force_unit: force_unit(grids, particles),
            coupling_unit: (self.peak / grids.amount) as f32,
            count: self.count,
            keys: self.keys.len() as u32,
            keeps: u32::from(push == Push::Accelerate(true)),
            measures: push == Push::Measure,
            listed: grids.is_listed(),
            has_cubic: grids.has_cubic,
            positions: &particles.positions[side],
            couplings: &self.columns,
            accelerations: &particles.accelerations,
            progress: &particles.progress,
            placed,
            values,
            space,
            limbs,
            boxes,
            cells,
        };
        recording.dispatch(kernel, self.count);
        recording.account(grids.operations(self.count.into()));
        true
    }
}

/// Keeps the particles out of the solids.
pub(super) fn collide(recording: &mut Recording, grids: &Grids, particles: &Particles, side: Side) {
    let Grids { placed, values, space, limbs, broad_phase: BroadPhase { boxes, cells }, .. } = grids;
    let kernel = CollideParticles {
        to_bodies: to_bodies(grids, particles),
        speed_unit: (grids.frame.speed / particles.frame.speed) as f32,
        force_unit: force_unit(grids, particles),
        mass_unit: (particles.frame.mass / grids.frame.mass) as f32,
        dt: particles.dt,
        count: particles.count,
        is_brownian: u32::from(particles.is_brownian()),
        only_weighs: 0,
        carriers: grids.carriers.len() as u32,
        listed: grids.is_listed(),
        has_cubic: grids.has_cubic,
        responses: &particles.responses,
        positions: &particles.positions[side],
        velocities: &particles.velocities,
        progress: &particles.progress,
        placed,
        values,
        space,
        limbs,
        boxes,
        cells,
    };
    if grids.has_dynamic_solid && !particles.is_brownian() {
        recording.clear(limbs);
        recording.dispatch(CollideParticles { only_weighs: 1, ..kernel }, particles.count);
        recording.account(grids.operations(particles.count.into()));
    }
    if grids.has_solid {
        recording.dispatch(kernel, particles.count);
        recording.account(grids.operations(particles.count.into()));
    }
}

/// Replaces the accelerations with those of the analytic forces, and says whether there are any.
pub(super) fn steer(
    recording: &mut Recording,
    scene: &Scene,
    particles: &Particles,
    side: Side,
    occasion: Occasion,
) -> bool {
    let Some(terms) = analytic_terms(scene, Matter::Particles) else { return false };
    let Particles { count, ref positions, ref velocities, ref accelerations, ref progress, .. } = *particles;
    let kick = if occasion == Occasion::Step { particles.closing_kick() } else { 0.0 };
    let (units, positions) = (UserUnits::of(&particles.frame, scene.dt), &positions[side]);
    let kernel = SteerParticles { units, count, kick, positions, velocities, accelerations, progress };
    recording.dispatch_spliced(kernel, count, &terms);
    true
}

fn to_bodies(grids: &Grids, particles: &Particles) -> glam::Vec4 {
    rescaling(&particles.frame, grids.frame.origin_at(0.0), grids.frame.length)
}

fn force_unit(grids: &Grids, particles: &Particles) -> f32 {
    (grids.force() / particles.frame.mass / particles.frame.acceleration()) as f32
}
