//! The frame in which f32 holds particles or bodies well: near the origin, and with sizes near 1.

use glam::{DVec3, Vec3};

use crate::formats::ParticleTable;
use crate::scene::LoadedScene;
use crate::snapshot::Draft;
use crate::{Error, Result, Snapshot, order};

/// How the user's coordinates map to the device's. The units are powers of two, so scaling loses nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    /// Where the device's origin is at time zero.
    origin: DVec3,
    /// How fast the device's origin moves. A launched cluster would otherwise leave it behind.
    pub velocity: DVec3,
    pub length: f64,
    pub speed: f64,
    pub mass: f64,
}

/// A cloud further off than this many radii gets an origin of its own. Nearer, f32 input stays exact.
const FAR: f64 = 8.0;
/// A drift is rounded to so fine a part of the spread of velocities, which keeps round numbers exact.
const DRIFT_GRAINS: f64 = 128.0;
/// The farthest particle stays within this many units, where 1/r³ is still in f32's range.
const REACH: f64 = (1u64 << 30) as f64;
/// Past this ratio of farthest to typical, the typical pair would be closer than the softening floor allows.
const WIDEST: f64 = 1e14;
/// The same for one set's softening, which sets the unit of length.
const SOFTEST: f64 = 1e6;

impl Frame {
    pub fn fit(loaded: &LoadedScene) -> Result<Self> {
        let (table, scene) = (&loaded.particles, &loaded.scene);
        let (origin, radius) = centre_and_spread(&table.positions);
        let distances = table.positions.iter().map(|position| (*position - origin).abs().max_element());
        let (outlier, farthest) = distances.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        if scene.nbody.is_some() && radius > 0.0 && farthest > WIDEST * radius {
            let cause = format!(
                "is {:.0e} times further out than most, which is more than a GPU's f32 can hold: use the cpu backend",
                farthest / radius
            );
            return Err(Error::input(format!("particle {}", outlier + 1), cause));
        }
        let softening = loaded.sets.iter().map(|set| set.softening).fold(0.0, f64::max);
        if scene.nbody.is_some()
            && radius > 0.0
            && softening > SOFTEST * radius
            && loaded.sets.iter().any(|set| set.softening < radius)
        {
            let cause = "differs among the sets by more than a GPU's f32 can hold: use the cpu backend";
            return Err(Error::input("softening", cause));
        }
        let size = if radius > 0.0 { radius.max(farthest / REACH) } else { farthest };
        let total_mass: f64 = table.masses.iter().sum();
        let kt = scene.thermostat.map_or(0.0, |thermostat| thermostat.thermal_energy(scene.units));
        let thermal_speed = if total_mass > 0.0 { (kt * table.len() as f64 / total_mass).sqrt() } else { 0.0 };
        // Particles that start at one point have no size but that of their first steps.
        let length = power_of_two(if size > 0.0 { size } else { thermal_speed * scene.dt }.max(softening));

        // Only an isolated, undamped system moves the same in a moving frame.
        let is_galilean =
            scene.nbody.is_some() && scene.field_key().is_none() && loaded.sets.iter().all(|set| set.damping == 0.0);
        let (bulk, dispersion) = centre_and_spread(&table.velocities);
        let velocity = if is_galilean { drift(table, bulk, dispersion) } else { DVec3::ZERO };
        let orbital =
            scene.nbody.as_ref().map_or(0.0, |_| (loaded.gravitational_constant * total_mass / length).sqrt());
        let speeds =
            [dispersion, (bulk - velocity).length(), orbital, thermal_speed, scene.gravity.length() * scene.dt];
        let speed = power_of_two(speeds.into_iter().fold(0.0, f64::max));
        Ok(Self { origin, velocity, length, speed, mass: power_of_two(total_mass) })
    }

    /// A frame that does not move, for things of these positions, sizes and masses. A step takes about 1.
    pub fn at_rest(things: impl Iterator<Item = (DVec3, f64, f64)> + Clone, dt: f64) -> Self {
        let length = power_of_two(median(things.clone().map(|thing| thing.1).filter(|size| *size > 0.0)));
        let mass = power_of_two(median(things.clone().map(|thing| thing.2).filter(|mass| *mass > 0.0)));
        let (centre, _) = centre_and_spread(&things.map(|thing| thing.0).collect::<Vec<_>>());
        let origin = if centre.length() > FAR * FAR * length { centre } else { DVec3::ZERO };
        Self { origin, velocity: DVec3::ZERO, length, speed: length / power_of_two(dt), mass }
    }

    pub fn save(&self, draft: &mut Draft, name: &str) {
        draft.put(name, &[[self.origin, self.velocity, DVec3::new(self.length, self.speed, self.mass)]]);
    }

    /// A snapshot's numbers are in its own frame, whichever one this release would fit.
    pub fn saved(snapshot: &Snapshot, name: &str) -> Result<Self> {
        let [origin, velocity, units]: [DVec3; 3] = snapshot.value(name)?;
        if !(origin + velocity + units).is_finite() || units.min_element() <= 0.0 {
            return Err(snapshot.damaged(name));
        }
        Ok(Self { origin, velocity, length: units.x, speed: units.y, mass: units.z })
    }

    pub fn time(&self) -> f64 {
        self.length / self.speed
    }

    pub fn acceleration(&self) -> f64 {
        self.speed / self.time()
    }

    pub fn origin_at(&self, time: f64) -> DVec3 {
        self.origin + self.velocity * time
    }

    pub fn position_in(&self, position: DVec3, time: f64) -> Vec3 {
        ((position - self.origin_at(time)) / self.length).as_vec3()
    }

    pub fn position_out(&self, position: Vec3, time: f64) -> DVec3 {
        position.as_dvec3() * self.length + self.origin_at(time)
    }

    pub fn velocity_in(&self, velocity: DVec3) -> Vec3 {
        ((velocity - self.velocity) / self.speed).as_vec3()
    }

    pub fn velocity_out(&self, velocity: Vec3) -> DVec3 {
        velocity.as_dvec3() * self.speed + self.velocity
    }
}

/// The velocity to follow. However slow beside the motions within it, a system's drift takes it far off in a long run.
fn drift(table: &ParticleTable, bulk: DVec3, dispersion: f64) -> DVec3 {
    let grain = power_of_two(dispersion) / DRIFT_GRAINS;
    let drift = (table.centre_of_mass().1 / grain).round() * grain;
    if drift.distance(bulk) <= FAR * dispersion { drift } else { bulk }
}

/// The cloud's centre, or zero if that is near enough, and its radius. Medians, so that outliers move neither.
fn centre_and_spread(points: &[DVec3]) -> (DVec3, f64) {
    const SAMPLES: usize = 4096;
    let sample = || points.iter().step_by(points.len().div_ceil(SAMPLES).max(1));
    let centre = DVec3::from([0, 1, 2].map(|axis| median(sample().map(|point| point[axis]))));
    let spread = median(sample().map(|point| point.distance(centre)).filter(|distance| *distance > 0.0));
    (if centre.length() > FAR * spread { centre } else { DVec3::ZERO }, spread)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    order::nth_least(&values, values.len().saturating_sub(1) / 2).unwrap_or(0.0)
}

/// The next power of two above `size`, or 1 if there is no size.
fn power_of_two(size: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    if size.is_normal() { 2.0 * f64::from_bits(size.to_bits() & EXPONENT) } else { 1.0 }
}
