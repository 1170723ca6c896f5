//! A disc galaxy: an exponential disc, with a bulge and a dark halo of Hernquist's profile.
//!
//! The disc's velocities follow the moments of Hernquist (1993). Lengths here are in disc scales, and G = mass = 1.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{DVec3, DVec4};
use schemars::JsonSchema;

use super::equilibrium::{Profile, hernquist};
use super::random::Random;
use super::spheres::one;
use super::{Context, Generator, Model, Phase, mirrored, validate_model};
use crate::Result;
use crate::formats::{Family, ParticleFile, SetKind};
use crate::scene::check;

/// The z₀ of the disc's sech²(z / z₀).
const THICKNESS: f64 = 0.1;
const DISC_EDGE: f64 = 7.0;
const RINGS: usize = 140;
const RING_WIDTH: f64 = DISC_EDGE / RINGS as f64;
/// A scale radius, and the radius at which the density is tapered away.
const BULGE_SIZE: (f64, f64) = (0.25, 2.0);
const HALO_SIZE: (f64, f64) = (6.0, 15.0);
/// The halo's share of the particles. It is less than its share of the mass, so that most particles are visible.
const HALO_PARTICLES: f64 = 0.4;

/// A rotating disc in the xz-plane, whose spin points along y. It gives a set of stars and a set of dark matter.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Galaxy {
    /// The number of particles, stars and dark matter together.
    pub count: usize,
    /// The total mass, 1 by default.
    #[serde(default = "one")]
    pub mass: f64,
    /// The disc's exponential scale length, 1 by default. The visible disc is about five times as large.
    #[serde(default = "one")]
    pub scale: f64,
    /// The bulge's share of the mass, 0.03 by default.
    #[serde(default = "Galaxy::default_bulge")]
    pub bulge_fraction: f64,
    /// The halo's share of the mass, 0.83 by default. The disc has the rest.
    #[serde(default = "Galaxy::default_halo")]
    pub halo_fraction: f64,
    /// Toomre's stability parameter, 1.2 by default. A colder disc grows sharper arms, and below 1 it breaks up.
    #[serde(default = "Galaxy::default_toomre")]
    pub toomre_q: f64,
}

impl Galaxy {
    pub(crate) fn default_bulge() -> f64 {
        0.03
    }

    pub(crate) fn default_halo() -> f64 {
        0.83
    }

    pub(crate) fn default_toomre() -> f64 {
        1.2
    }

    fn disc_fraction(&self) -> f64 {
        1.0 - self.bulge_fraction - self.halo_fraction
    }
}

impl Generator for Galaxy {
    fn validate(&self, path: &str) -> Result<()> {
        validate_model(path, self.count, self.mass, ("scale", self.scale))?;
        check::non_negative(path, "bulgeFraction", self.bulge_fraction)?;
        check::non_negative(path, "haloFraction", self.halo_fraction)?;
        check::non_negative(path, "toomreQ", self.toomre_q)?;
        let cause = format_args!("with bulgeFraction, it must add up to less than 1, to leave mass for the disc");
        check::that(self.disc_fraction() > 0.0, path, "haloFraction", cause)
    }

    fn count(&self) -> usize {
        self.count
    }

    fn generate(&self, context: &Context) -> Result<ParticleFile> {
        let spheroid = |mass, (scale, edge): (f64, f64)| {
            Profile::new(mass, |r| hernquist(r / scale) * libm::exp(-r * r / (edge * edge)))
        };
        let (bulge, halo) = (spheroid(self.bulge_fraction, BULGE_SIZE), spheroid(self.halo_fraction, HALO_SIZE));
        // The spheroids feel the disc as if it were round.
        let round_disc = Profile::new(self.disc_fraction(), |r| libm::exp(-r) / r);
        let all = [&bulge, &halo, &round_disc];
        let disc = Disc::new(self.disc_fraction(), self.toomre_q, |r| bulge.mass_within(r) + halo.mass_within(r));

        let even_share = |count: usize, share: f64| (count as f64 * share / 2.0) as usize * 2;
        let dark = even_share(self.count, self.halo_fraction.min(HALO_PARTICLES));
        let (stars, star_mass) = (self.count - dark, if dark == 0 { 1.0 } else { 1.0 - self.halo_fraction });
        let in_bulge = even_share(stars, self.bulge_fraction / (1.0 - self.halo_fraction));
        let bulge_mass = star_mass * in_bulge as f64 / stars.max(1) as f64;

        // Opposite pairs give the three parts one centre, which chance would not.
        let (from_bulge, from_halo) = (bulge.sampler(1.0, &all), halo.sampler(1.0, &all));
        let mut model = Model::new(context, self.count)?;
        model.add(stars - in_bulge, star_mass - bulge_mass, |random| mirrored(disc.draw(random)));
        model.add(in_bulge, bulge_mass, |random| mirrored(from_bulge(random)));
        model.add(dark, self.halo_fraction, |random| mirrored(from_halo(random)));

        let family = |kind, range| Family { kind, range, softening: 0.0 };
        let families = vec![family(SetKind::Stars, 0..stars), family(SetKind::Dark, stars..self.count)];
        Ok(ParticleFile { table: model.finish(self.mass, self.scale), families })
    }
}

/// For each ring: the radial, vertical and azimuthal dispersions, and the mean speed of rotation.
struct Disc(Vec<DVec4>);

impl Disc {
    fn new(mass: f64, toomre_q: f64, spheroid_mass_within: impl Fn(f64) -> f64) -> Self {
        /// The same for every galaxy, and most of the work for a small one.
        static OWN: LazyLock<[f64; RINGS + 1]> =
            LazyLock::new(|| std::array::from_fn(|ring| disc_speed_squared(radius(ring))));
        let spheroid = |ring| spheroid_mass_within(radius(ring)) / radius(ring);
        let circular: Vec<f64> = (0..=RINGS).map(|i| spheroid(i) + mass * OWN[i]).collect();
        let surface = |ring| mass / TAU * libm::exp(-radius(ring));
        let log_slope = |value: &dyn Fn(usize) -> f64, ring: usize| {
            let (inner, outer) = (ring.saturating_sub(1), (ring + 1).min(RINGS));
            (value(outer) - value(inner)) / (radius(outer) - radius(inner)) * radius(ring) / value(ring).max(1e-300)
        };
        // κ² / 4Ω², from the slope of the rotation curve.
        let epicycle = |ring| (0.5 + log_slope(&|ring| circular[ring], ring) / 4.0).clamp(0.25, 1.0);
        let radial_variance = |ring: usize| {
            let frequency = (4.0 * epicycle(ring) * circular[ring]).sqrt() / radius(ring);
            let dispersion = toomre_q * 3.36 * surface(ring) / frequency;
            (dispersion * dispersion).min(circular[ring] / 3.0)
        };
        let moments = |ring: usize| {
            let (radial, r) = (radial_variance(ring), radius(ring));
            // The mean of z² in a sech² layer is π² z₀² / 12.
            let height = PI * PI / 12.0 * THICKNESS * THICKNESS;
            let vertical = PI * surface(ring) * THICKNESS + spheroid(ring) * height / (r * r + height);
            let drift = radial * (1.0 - epicycle(ring) + log_slope(&|i| surface(i) * radial_variance(i), ring));
            DVec4::new(radial, vertical, radial * epicycle(ring), (circular[ring] + drift).max(0.0)).map(f64::sqrt)
        };
        Self((0..=RINGS).map(moments).collect())
    }

    fn draw(&self, random: &mut Random) -> Phase {
        let radius = loop {
            let radius = -libm::log(random.uniform() * random.uniform());
            if radius < DISC_EDGE {
                break radius;
            }
        };
        let ring = (radius / RING_WIDTH - 0.5).max(0.0);
        let moments = self.0[ring as usize].lerp(self.0[ring as usize + 1], ring.fract());
        let height = THICKNESS * libm::atanh(2.0 * random.uniform() - 1.0);
        let direction = random.on_circle();
        let outward = DVec3::new(direction.x, 0.0, direction.y);
        let local = random.normal() * moments.truncate();
        let velocity = outward * local.x + DVec3::Y * local.y + DVec3::Y.cross(outward) * (local.z + moments.w);
        (outward * radius + DVec3::Y * height, velocity)
    }
}

fn radius(ring: usize) -> f64 {
    (ring as f64 + 0.5) * RING_WIDTH
}

/// The squared circular speed in a thick exponential disc of unit mass, from its Hankel transform.
fn disc_speed_squared(radius: f64) -> f64 {
    const STEP: f64 = 0.1;
    let term = |index: u32| {
        let k = (f64::from(index) + 0.5) * STEP;
        let spectrum = (1.0 + k * k) * (1.0 + k * k).sqrt() * (1.0 + k * THICKNESS);
        k * libm::j1(k * radius) / spectrum
    };
    radius * STEP * (0..600).map(term).sum::<f64>()
}
