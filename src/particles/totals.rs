//! The particles' energies and momenta, reduced on the device and finished in f64.

use super::{Particles, Pulls, Side};
use crate::gpu::{Gpu, Recording};
use crate::shaders::{ParticleTotals, particles};
use crate::{Result, Totals};

impl Particles {
    /// `pulls` must hold the potentials at `side`'s positions.
    pub fn totals(
        &self,
        gpu: &Gpu,
        side: Side,
        time: f64,
        pulls: &Pulls,
    ) -> Result<impl Future<Output = Result<Totals>> + use<>> {
        let shares = gpu.buffer("partial totals", self.count.div_ceil(particles::Totals::SUM_THREADS) as usize)?;
        let reduce = particles::Totals {
            count: self.count,
            layers: pulls.layers,
            pulls: &pulls.partials,
            positions: &self.positions[side],
            velocities: &self.velocities,
            shares: &shares,
        };
        let mut recording = Recording::default();
        recording.dispatch(reduce, self.count);
        gpu.run_once(recording)?;

        let (frame, gravity, potential_scale) = (self.frame, self.gravity, pulls.scale);
        let in_user_frame = move |share: &ParticleTotals| {
            let (origin, bulk) = (frame.origin_at(time), frame.velocity);
            let energy = frame.mass * frame.speed * frame.speed;
            let mass = f64::from(share.mass) * frame.mass;
            let moment = share.moment.as_dvec3() * frame.mass * frame.length;
            let own_momentum = share.momentum.as_dvec3() * frame.mass * frame.speed;
            let own_spin = share.angular_momentum.as_dvec3() * frame.mass * frame.length * frame.speed;
            let momentum = own_momentum + mass * bulk;
            Totals {
                mass,
                kinetic: f64::from(share.kinetic) * energy + bulk.dot(own_momentum + mass * bulk / 2.0),
                potential: f64::from(share.potential) * potential_scale * energy - gravity.dot(moment + mass * origin),
                momentum,
                angular_momentum: own_spin + moment.cross(bulk) + origin.cross(momentum),
            }
        };
        let shares = gpu.read(&shares);
        Ok(async move { Ok(shares.await?.iter().map(in_user_frame).sum()) })
    }
}
