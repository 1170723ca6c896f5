//! Particles in a heat bath, with the very random numbers that a GPU draws.

use glam::DVec3;

use crate::scene::{Dynamics, LoadedScene};

/// Threefry-4×32-20, with the seed as the first half of its key.
pub fn threefry(counter: [u32; 4], seed: u64) -> [u32; 4] {
    const TURNS: [[u32; 2]; 8] = [[10, 26], [11, 21], [13, 27], [23, 5], [6, 20], [17, 11], [25, 10], [18, 20]];
    let (low, high) = (seed as u32, (seed >> 32) as u32);
    let key = [low, high, 0, 0, 0x1bd1_1bda ^ low ^ high];
    let inject = |words: [u32; 4], count: usize| -> [u32; 4] {
        std::array::from_fn(|i| words[i].wrapping_add(key[(count + i) % 5]).wrapping_add((i / 3 * count) as u32))
    };
    (0..20).fold(inject(counter, 0), |[a, b, c, d], round| {
        let (a, c, [first, second]) = (a.wrapping_add(b), c.wrapping_add(d), TURNS[round % 8]);
        let words = [a, d.rotate_left(second) ^ c, c, b.rotate_left(first) ^ a];
        if round % 4 == 3 { inject(words, round / 4 + 1) } else { words }
    })
}

/// Where each particle is after the step of this number, counted from 1, given the accelerations at its start.
pub fn diffused(loaded: &LoadedScene, accelerations: &[DVec3], step: u32) -> Vec<DVec3> {
    let (scene, dampings) = (&loaded.scene, loaded.per_particle(|set| set.damping));
    let Some(thermostat) = scene.thermostat else { return loaded.particles.positions.clone() };
    let (dt, kt) = (scene.dt, thermostat.thermal_energy(scene.units));
    let moved = |(i, (mass, position, velocity)): (usize, (f64, DVec3, DVec3))| {
        let shares = threefry([step, i as u32, 0, 0], scene.seed).map(|word| (f64::from(word) + 0.5) / 2f64.powi(32));
        let pair = |first: usize| {
            glam::DVec2::from_angle((shares[first + 2] - 0.5) * std::f64::consts::TAU)
                * (-2.0 * shares[first].ln()).sqrt()
        };
        let (damping, acceleration) = (dampings[i], accelerations[i]);
        let thermal = if damping > 0.0 { pair(0).extend(pair(1).x) * (kt / mass).sqrt() } else { DVec3::ZERO };
        match thermostat.kind {
            Dynamics::Brownian => position + acceleration * dt / damping + thermal * (2.0 * dt / damping).sqrt(),
            Dynamics::Langevin => {
                let (kicked, kept) = (velocity + acceleration * dt / 2.0, (-damping * dt).exp());
                position + (kicked + kicked * kept + thermal * (1.0 - kept * kept).sqrt()) * dt / 2.0
            }
        }
    };
    loaded.particles.iter().enumerate().map(moved).collect()
}
