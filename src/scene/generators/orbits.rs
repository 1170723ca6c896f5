//! Bodies from Keplerian orbital elements.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};
use schemars::JsonSchema;

use super::spheres::one;
use super::{Context, Generator, Model, Phase};
use crate::formats::ParticleFile;
use crate::scene::catalogue::Catalogue;
use crate::scene::check;
use crate::{Result, order};

/// A central body, which is the first particle, and the bodies that orbit it. The reference plane is xz, longitudes
/// count from x, and an orbit of no inclination turns about y.
///
/// The elements are Jacobi's: of a body with its moons, about its primary with the satellites of smaller orbits.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Orbits {
    /// 1 by default.
    #[serde(default = "one")]
    pub central_mass: f64,
    /// The other bodies.
    pub bodies: Vec<Orbit>,
}

/// One body on an ellipse. Angles are in degrees, and all but `semiMajorAxis` default to zero.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Orbit {
    /// A label, by which moons refer to this body.
    pub name: Option<String>,
    /// The name of an earlier body to orbit, in place of the central one.
    pub around: Option<String>,
    /// Zero for a tracer.
    pub mass: f64,
    /// Half the ellipse's long axis.
    pub semi_major_axis: f64,
    /// From 0 up to, but not including, 1.
    pub eccentricity: f64,
    /// The tilt from the reference plane.
    pub inclination: f64,
    /// The longitude at which the body rises through the reference plane.
    pub ascending_node: f64,
    /// The angle from that node to the closest approach.
    pub argument_of_periapsis: f64,
    /// The time since the closest approach, where a period is 360.
    pub mean_anomaly: f64,
}

impl Orbits {
    /// The particle that each body orbits, if there is one.
    fn primaries(&self) -> Vec<Option<usize>> {
        let firsts = Catalogue::of_firsts(&mut self.bodies.iter().map(|body| body.name.as_deref()));
        let primary = |(index, body): (usize, &Orbit)| match &body.around {
            Some(name) => firsts.get(name).filter(|&&first| first < index).map(|first| first + 1),
            None => Some(0),
        };
        self.bodies.iter().enumerate().map(primary).collect()
    }
}

impl Generator for Orbits {
    fn validate(&self, path: &str) -> Result<()> {
        check::positive(path, "centralMass", self.central_mass)?;
        for (index, (body, primary)) in self.bodies.iter().zip(self.primaries()).enumerate() {
            let path = &format!("{path}.bodies[{index}]");
            check::non_negative(path, "mass", body.mass)?;
            check::positive(path, "semiMajorAxis", body.semi_major_axis)?;
            let cause = format_args!("must be at least 0 and below 1, not {:?}", body.eccentricity);
            check::that((0.0..1.0).contains(&body.eccentricity), path, "eccentricity", cause)?;
            check::that(primary.is_some(), path, "around", format_args!("no earlier body has this name"))?;
        }
        Ok(())
    }

    fn count(&self) -> usize {
        self.bodies.len() + 1
    }

    fn generate(&self, context: &Context) -> Result<ParticleFile> {
        let primaries: Vec<usize> = self.primaries().into_iter().flatten().collect();
        let own_masses = || [self.central_mass].into_iter().chain(self.bodies.iter().map(|body| body.mass));
        let mut with_moons: Vec<f64> = own_masses().collect();
        primaries.iter().enumerate().rev().for_each(|(index, &primary)| with_moons[primary] += with_moons[index + 1]);

        // For each particle: the mass of it and the satellites placed so far, and their barycentre as seen from it.
        let mut systems: Vec<_> = own_masses().map(|mass| (mass, Phase::default())).collect();
        let mut offsets = vec![Phase::default(); self.bodies.len()];
        let mut outwards: Vec<usize> = (0..self.bodies.len()).collect();
        order::sort_by_value(&mut outwards, |&index| self.bodies[index].semi_major_axis);
        for index in outwards {
            let ((mass, (centre, drift)), added) = (&mut systems[primaries[index]], with_moons[index + 1]);
            *mass += added;
            let (position, velocity) = self.bodies[index].relative_phase(*mass);
            offsets[index] = (*centre + position, *drift + velocity);
            let share = if added > 0.0 { added / *mass } else { 0.0 };
            (*centre, *drift) = (*centre + position * share, *drift + velocity * share);
        }

        let mut model = Model::new(context, self.count())?;
        let table = &mut model.table;
        table.push(self.central_mass, DVec3::ZERO, DVec3::ZERO);
        for (index, primary) in primaries.into_iter().enumerate() {
            let ((position, velocity), (_, (centre, drift))) = (offsets[index], systems[index + 1]);
            let (position, velocity) = (table.positions[primary] + position, table.velocities[primary] + velocity);
            table.push(self.bodies[index].mass, position - centre, velocity - drift);
        }
        Ok(model.finish(1.0, 1.0).into())
    }
}

impl Orbit {
    /// The position and velocity relative to what it orbits, at G = 1.
    fn relative_phase(&self, pair_mass: f64) -> Phase {
        let (a, e) = (self.semi_major_axis, self.eccentricity);
        let mean = self.mean_anomaly.to_radians().rem_euclid(TAU);
        // From π, Newton's method solves Kepler's equation for any eccentricity.
        let newton = |angle: f64, _| angle - (angle - e * libm::sin(angle) - mean) / (1.0 - e * libm::cos(angle));
        let (sin, cos) = libm::sincos((0..50).fold(PI, newton));
        let flattening = (1.0 - e * e).sqrt();
        let position = DVec2::new(cos - e, flattening * sin) * a;
        let velocity = DVec2::new(-sin, flattening * cos) * (pair_mass / a).sqrt() / (1.0 - e * cos);
        (self.orient(position), self.orient(velocity))
    }

    /// From the orbit's own plane into the scene, where astronomy's z is y.
    fn orient(&self, in_plane: DVec2) -> DVec3 {
        let turn = |degrees: f64| DVec2::new(libm::cos(degrees.to_radians()), libm::sin(degrees.to_radians()));
        let from_node = turn(self.argument_of_periapsis).rotate(in_plane);
        let tilted = turn(self.inclination) * from_node.y;
        let level = turn(self.ascending_node).rotate(DVec2::new(from_node.x, tilted.x));
        DVec3::new(level.x, tilted.y, -level.y)
    }
}
