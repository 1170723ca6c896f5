//! Spherical clusters of equal masses.

use glam::DVec3;
use schemars::JsonSchema;

use super::equilibrium::{Profile, hernquist};
use super::{Context, Generator, Model, mirrored, validate_model};
use crate::Result;
use crate::formats::ParticleFile;

pub(crate) fn one() -> f64 {
    1.0
}

pub(crate) fn standard_scale() -> f64 {
    3.0 * std::f64::consts::PI / 16.0
}

/// A Plummer sphere in equilibrium, cut at 99.9% of its mass.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plummer {
    /// The number of particles.
    pub count: usize,
    /// The total mass, 1 by default.
    #[serde(default = "one")]
    pub mass: f64,
    /// The core radius. The default, 3π/16, gives an energy of −1/4 when G and the mass are 1.
    #[serde(default = "standard_scale")]
    pub scale: f64,
}

impl Plummer {
    /// A sphere of the default mass and scale.
    pub fn new(count: usize) -> Self {
        Self { count, mass: 1.0, scale: standard_scale() }
    }
}

impl Generator for Plummer {
    fn validate(&self, path: &str) -> Result<()> {
        validate_model(path, self.count, self.mass, ("scale", self.scale))
    }

    fn count(&self) -> usize {
        self.count
    }

    fn generate(&self, context: &Context) -> Result<ParticleFile> {
        let model = in_equilibrium(context, self.count, 0.999, |r| libm::pow(1.0 + r * r, -2.5), false)?;
        Ok(model.finish(self.mass, self.scale).into())
    }
}

/// A Hernquist sphere in equilibrium, cut at 99% of its mass. Its density has a 1/r cusp.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hernquist {
    /// The number of particles.
    pub count: usize,
    /// The total mass, 1 by default.
    #[serde(default = "one")]
    pub mass: f64,
    /// The radius that holds a quarter of the mass, 1 by default.
    #[serde(default = "one")]
    pub scale: f64,
}

impl Generator for Hernquist {
    fn validate(&self, path: &str) -> Result<()> {
        validate_model(path, self.count, self.mass, ("scale", self.scale))
    }

    fn count(&self) -> usize {
        self.count
    }

    fn generate(&self, context: &Context) -> Result<ParticleFile> {
        // A few far particles would otherwise put the centre of mass well off the cusp.
        Ok(in_equilibrium(context, self.count, 0.99, hernquist, true)?.finish(self.mass, self.scale).into())
    }
}

/// The inner `share` of a sphere, where that share has a mass of 1.
fn in_equilibrium<'a>(
    context: &'a Context,
    count: usize,
    share: f64,
    density: fn(f64) -> f64,
    is_mirrored: bool,
) -> Result<Model<'a>> {
    let profile = Profile::new(1.0 / share, density);
    let draw = profile.sampler(share, &[&profile]);
    let mut model = Model::new(context, count)?;
    match is_mirrored {
        true => model.add(count, 1.0, |random| mirrored(draw(random))),
        false => model.add(count, 1.0, |random| [draw(random)]),
    }
    Ok(model)
}

/// A uniform ball at rest, which collapses.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ColdSphere {
    /// The number of particles.
    pub count: usize,
    /// The total mass, 1 by default.
    #[serde(default = "one")]
    pub mass: f64,
    /// 1 by default.
    #[serde(default = "one")]
    pub radius: f64,
}

impl Generator for ColdSphere {
    fn validate(&self, path: &str) -> Result<()> {
        validate_model(path, self.count, self.mass, ("radius", self.radius))
    }

    fn count(&self) -> usize {
        self.count
    }

    fn generate(&self, context: &Context) -> Result<ParticleFile> {
        let mut model = Model::new(context, self.count)?;
        model.add(self.count, 1.0, |random| [(random.on_sphere() * libm::cbrt(random.uniform()), DVec3::ZERO)]);
        Ok(model.finish(self.mass, self.radius).into())
    }
}
