//! Particles under a thermostat.

use glam::{DVec2, UVec2, Vec2};

use super::{Particles, Side};
use crate::frame::Frame;
use crate::gpu::Recording;
use crate::scene::{Dynamics, LoadedScene, Scene};
use crate::shaders::particles::Diffuse;

/// How each particle answers friction and noise, as `particles/diffuse.wgsl` has it.
pub(super) fn responses(loaded: &LoadedScene, frame: &Frame) -> Vec<Vec2> {
    let Some(thermostat) = loaded.scene.thermostat else { return Vec::new() };
    let dt = loaded.scene.dt / frame.time();
    let response = |(damping, mass): (f64, &f64)| {
        let (drift, variance) = match thermostat.kind {
            Dynamics::Brownian => (dt / damping, 2.0 * dt / damping),
            Dynamics::Langevin => (-(-damping * dt).exp_m1(), -(-2.0 * damping * dt).exp_m1()),
        };
        DVec2::new(drift, if damping > 0.0 { (variance * frame.mass / mass).sqrt() } else { 0.0 }).as_vec2()
    };
    loaded
        .per_particle(|set| set.damping * frame.time())
        .into_iter()
        .zip(&loaded.particles.masses)
        .map(response)
        .collect()
}

/// The key for `lib/random.wgsl`.
pub(crate) fn seed_words(seed: u64) -> UVec2 {
    UVec2::new(seed as u32, (seed >> 32) as u32)
}

impl Frame {
    /// The square root of the scene's thermal energy.
    pub fn root_kt(&self, scene: &Scene) -> f32 {
        let kt = scene.thermostat.map_or(0.0, |thermostat| thermostat.thermal_energy(scene.units));
        ((kt / self.mass).sqrt() / self.speed) as f32
    }
}

impl Particles {
    pub fn is_brownian(&self) -> bool {
        self.dynamics == Some(Dynamics::Brownian)
    }

    /// Opens a step as [`Self::drift`] does, but in the scene's heat bath if it has one.
    pub fn open_step(&self, recording: &mut Recording, scene: &Scene, side: Side) {
        if self.dynamics.is_none() {
            return self.drift(recording, side);
        }
        let diffuse = Diffuse {
            seed: seed_words(scene.seed),
            count: self.count,
            side: side as u32,
            dt: self.dt,
            root_kt: self.frame.root_kt(scene),
            brownian: self.is_brownian(),
            positions: &self.positions[side],
            accelerations: &self.accelerations,
            responses: &self.responses,
            velocities: &self.velocities,
            next_positions: &self.positions[1 - side],
            remainders: &self.remainders,
            watch: &self.watch,
            progress: &self.progress,
        };
        recording.dispatch(diffuse, self.count);
    }
}
