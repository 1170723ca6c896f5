//! Random numbers and directions.

use glam::{DVec2, DVec3};
use rand::{Rng, RngCore, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(in crate::scene) struct Random(Pcg64Mcg);

impl Random {
    /// The stream of the particles of a set from `first` on.
    pub fn new(seed: u64, set: usize, first: usize) -> Self {
        let mix = |state: u64, word: usize| Pcg64Mcg::seed_from_u64(state).next_u64() ^ word as u64;
        Self(Pcg64Mcg::seed_from_u64(mix(mix(seed, set), first)))
    }

    /// Between 0 and 1, and neither.
    pub fn uniform(&mut self) -> f64 {
        self.0.sample(rand::distr::Open01)
    }

    /// A point in the unit disc, and its squared length. The methods that use it are Marsaglia's (1972).
    fn in_disc(&mut self) -> (DVec2, f64) {
        loop {
            let point = DVec2::new(self.uniform(), self.uniform()) * 2.0 - 1.0;
            if point.length_squared() < 1.0 {
                return (point, point.length_squared());
            }
        }
    }

    pub fn on_circle(&mut self) -> DVec2 {
        self.in_disc().0.normalize()
    }

    pub fn on_sphere(&mut self) -> DVec3 {
        let (point, square) = self.in_disc();
        (point * 2.0 * (1.0 - square).sqrt()).extend(1.0 - 2.0 * square)
    }

    /// Three of the four coordinates of a point on the unit sphere in four dimensions.
    pub fn under_hypersphere(&mut self) -> DVec3 {
        let (point, square) = self.in_disc();
        point.extend(self.on_circle().x * (1.0 - square).sqrt())
    }

    /// Three independent standard normal numbers.
    pub fn normal(&mut self) -> DVec3 {
        let mut pair = || self.on_circle() * (-2.0 * libm::log(self.uniform())).sqrt();
        pair().extend(pair().x)
    }
}
