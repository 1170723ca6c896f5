//! The quantities that physics conserves.

use glam::DVec3;

/// Sums over matter, in the user's units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    /// The mass.
    pub mass: f64,
    /// The kinetic energy.
    pub kinetic: f64,
    /// The potential energy: each pair once, and −m g·x for uniform gravity.
    pub potential: f64,
    /// The momentum.
    pub momentum: DVec3,
    /// The angular momentum about the origin.
    pub angular_momentum: DVec3,
}

impl Totals {
    /// The kinetic and potential energy together.
    pub fn energy(&self) -> f64 {
        self.kinetic + self.potential
    }

    /// 2K / |W|, with the kinetic energy K taken about the centre of mass. It is 1 for a cluster in equilibrium.
    pub fn virial_ratio(&self) -> Option<f64> {
        let bulk = self.momentum.length_squared() / (2.0 * self.mass);
        Some(2.0 * (self.kinetic - bulk) / self.potential.abs()).filter(|ratio| ratio.is_finite())
    }

    /// With the energies, which were mass × speed², in a system's own unit.
    pub(crate) fn in_units(self, units: crate::scene::Units) -> Self {
        Self { kinetic: self.kinetic / units.energy(), potential: self.potential / units.energy(), ..self }
    }

    /// One point mass, whose share of the potential energy is `potential` per unit mass.
    pub(crate) fn of_point(mass: f64, position: DVec3, velocity: DVec3, potential: f64) -> Self {
        Self {
            mass,
            kinetic: mass * velocity.length_squared() / 2.0,
            potential: mass * potential,
            momentum: mass * velocity,
            angular_momentum: mass * position.cross(velocity),
        }
    }
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            mass: sum.mass + part.mass,
            kinetic: sum.kinetic + part.kinetic,
            potential: sum.potential + part.potential,
            momentum: sum.momentum + part.momentum,
            angular_momentum: sum.angular_momentum + part.angular_momentum,
        })
    }
}
