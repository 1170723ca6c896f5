//! Softening lengths, as the force kernels take them.

use crate::Result;
use crate::gpu::{Buffer, Gpu};
use crate::scene::LoadedScene;
use crate::shaders::nbody::Direct;

pub(super) struct Softening {
    /// The squared length, if all the sets have the same.
    pub shared: f32,
    /// Otherwise half of each body's squared length, so that a pair's is a sum.
    pub halves: Buffer<f32>,
}

impl Softening {
    pub fn new(gpu: &Gpu, loaded: &LoadedScene, unit: f64) -> Result<Self> {
        let square = |length: f64| ((length / unit).powi(2) as f32).max(Direct::SOFTENING_FLOOR);
        let first = loaded.sets.first().map_or(0.0, |set| set.softening);
        let is_mixed = loaded.sets.iter().any(|set| set.softening != first);
        let halves = if is_mixed { loaded.per_particle(|set| square(set.softening) / 2.0) } else { Vec::new() };
        Ok(Self { shared: square(first), halves: gpu.upload("softening lengths", &halves)? })
    }
}
