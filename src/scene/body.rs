//! One entry of the scene's `bodies` list.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use schemars::JsonSchema;

use super::layout::{self, Array, Stack};
use super::{Assets, Color, Damping, Field, LoadedField, Shape, check};
use crate::shapes::{Geometry, MassProperties, Part};
use crate::{Error, Result, limits};

/// Water's, in SI.
const DEFAULT_DENSITY: f64 = 1000.0;

/// A rigid body, or with `stack` or `array` many that are alike.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Body {
    /// Without one the body touches nothing, and if it is dynamic needs `mass` and `inertia`.
    pub shape: Option<Shape>,
    /// What moves it.
    pub motion: Motion,
    /// The mass, in place of `density`.
    pub mass: Option<f64>,
    /// Mass per volume: 1000 by default.
    pub density: Option<f64>,
    /// The inertia about the centre of mass, in the body's frame. By default that of the shape.
    pub inertia: Option<Inertia>,
    /// In the body's frame. By default that of the shape.
    #[serde(alias = "centerOfMass")]
    #[schemars(with = "Option<[f64; 3]>")]
    pub centre_of_mass: Option<DVec3>,
    /// Where the origin of the body's frame is.
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    /// From the body's frame to the world's.
    #[schemars(with = "[f64; 4]")]
    pub rotation: DQuat,
    /// That of the centre of mass.
    #[schemars(with = "[f64; 3]")]
    pub velocity: DVec3,
    /// In the world's frame.
    #[schemars(with = "[f64; 3]")]
    pub angular_velocity: DVec3,
    /// Coulomb's coefficient: 0.5 by default. A contact takes the geometric mean.
    pub friction: f64,
    /// The share of its speed of approach with which it rebounds. A contact takes the larger.
    pub restitution: f64,
    /// The rate, per unit time, at which the velocity decays. Under a thermostat it is the friction γ.
    pub damping: Damping,
    /// The same for the angular velocity.
    pub angular_damping: Damping,
    /// The grids that it carries.
    pub fields: Vec<Field>,
    /// The collision group, from 0 to 31.
    pub group: u32,
    /// The groups that it collides with: all by default. Both bodies must agree.
    pub collides_with: Option<Vec<u32>>,
    /// Whether its contacts are reported as they begin and end.
    pub events: bool,
    /// A label, by which joints can name it.
    pub name: Option<String>,
    /// The colour in which it is drawn.
    pub color: Option<Color>,
    /// Whether it is drawn.
    pub visible: bool,
    /// Builds a wall or a pyramid of such bodies.
    pub stack: Option<Stack>,
    /// Repeats the body, or its stack, on a lattice.
    pub array: Option<Array>,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            shape: None,
            motion: Motion::Dynamic,
            mass: None,
            density: None,
            inertia: None,
            centre_of_mass: None,
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            friction: 0.5,
            restitution: 0.0,
            damping: Damping::Uniform(0.0),
            angular_damping: Damping::Uniform(0.0),
            fields: Vec::new(),
            group: 0,
            collides_with: None,
            events: false,
            name: None,
            color: None,
            visible: true,
            stack: None,
            array: None,
        }
    }
}

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Motion {
    /// Forces and contacts.
    #[default]
    Dynamic,
    /// Nothing.
    Fixed,
    /// Its own velocity, which nothing else changes.
    Kinematic,
}

/// An inertia tensor.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[serde(untagged, expecting = "three moments of inertia, or three rows of three")]
pub enum Inertia {
    /// The moments about the body's axes.
    Moments(#[schemars(with = "[f64; 3]")] DVec3),
    /// The rows of the whole tensor.
    Tensor(#[schemars(with = "[[f64; 3]; 3]")] [DVec3; 3]),
}

/// What the bodies of one entry have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct BodyKind {
    /// The entry.
    pub body: Body,
    /// Its shape, in pieces.
    pub parts: Vec<Part>,
    /// Its mass. Only that of a dynamic body is sure to be positive.
    pub mass: MassProperties,
    /// Its grids.
    pub fields: Vec<LoadedField>,
}

/// Where a body is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyState {
    /// Where the origin of the body's frame is.
    pub position: DVec3,
    /// From the body's frame to the world's.
    pub rotation: DQuat,
    /// That of the centre of mass.
    pub velocity: DVec3,
    /// In the world's frame.
    pub angular_velocity: DVec3,
}

/// One body, ready for a world.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadedBody {
    /// All but its state.
    pub kind: Arc<BodyKind>,
    /// Its state.
    pub state: BodyState,
}

impl BodyKind {
    /// From the centre of mass to the farthest point, or without a shape about the radius of gyration.
    pub fn reach(&self) -> f64 {
        let gyration = (self.mass.inertia.diagonal().max_element() / self.mass.mass).sqrt();
        let reaches = self.parts.iter().map(|part| part.position.distance(self.mass.centre) + part.geometry.reach());
        reaches.reduce(f64::max).unwrap_or(if gyration.is_finite() { gyration } else { 0.0 })
    }
}

impl LoadedBody {
    /// Where its centre of mass is.
    pub fn centre(&self) -> DVec3 {
        self.state.position + self.state.rotation * self.kind.mass.centre
    }
}

impl BodyState {
    /// The state with a unit quaternion, if it is sound. `path` names it in errors.
    pub(crate) fn checked(self, path: &str) -> Result<Self> {
        check::finite(path, "position", self.position)?;
        check::rotation(path, "rotation", self.rotation)?;
        check::finite(path, "velocity", self.velocity)?;
        check::finite(path, "angularVelocity", self.angular_velocity)?;
        Ok(Self { rotation: self.rotation.normalize(), ..self })
    }
}

impl Body {
    /// The files that loading needs.
    pub fn files(&self) -> Vec<&str> {
        self.shape.iter().flat_map(Shape::files).chain(self.fields.iter().flat_map(Field::files)).collect()
    }

    /// Checks the entry and gives its bodies. `path` names it in errors, and `seed` fixes an array's disorder.
    pub fn load(&self, path: &str, assets: &Assets, seed: u64) -> Result<Vec<LoadedBody>> {
        self.validate(path)?;
        self.make(path, assets, seed)
    }

    /// The same for an entry that has been checked.
    pub(super) fn make(&self, path: &str, assets: &Assets, seed: u64) -> Result<Vec<LoadedBody>> {
        let parts = self.shape.as_ref().map_or(Ok(Vec::new()), |shape| shape.load(&format!("{path}.shape"), assets))?;
        let fields =
            self.fields.iter().enumerate().map(|(index, it)| it.load(&format!("{path}.fields[{index}]"), assets));
        let fields = fields.collect::<Result<_>>()?;
        let kind = Arc::new(BodyKind { body: self.clone(), mass: self.weigh(&parts, path)?, parts, fields });
        let states = layout::states(&kind, self.state().checked(path)?, path, seed)?;
        let bodies: Vec<_> = states.into_iter().map(|state| LoadedBody { kind: kind.clone(), state }).collect();
        if !(kind.reach().is_finite() && bodies.iter().all(|body| body.centre().is_finite())) {
            return Err(Error::input(path, "is so large or so far away that its numbers overflow"));
        }
        Ok(bodies)
    }

    /// The number of bodies that the entry stands for.
    pub(super) fn count(&self) -> usize {
        self.stack.as_ref().map_or(1, Stack::count).saturating_mul(self.array.as_ref().map_or(1, Array::count))
    }

    fn state(&self) -> BodyState {
        let Self { position, rotation, velocity, angular_velocity, .. } = *self;
        BodyState { position, rotation, velocity, angular_velocity }
    }

    /// Checks all but the shape and the layout.
    pub(crate) fn validate(&self, path: &str) -> Result<()> {
        self.state().checked(path)?;
        check::files(path, &mut self.files().into_iter())?;
        limits::BODIES.check(self.count(), path)?;
        limits::PARTS.check(self.part_count(), path)?;
        check::that(
            self.mass.is_none() || self.density.is_none(),
            path,
            "mass",
            format_args!("cannot go with density"),
        )?;
        check::positive(path, "mass", self.mass.unwrap_or(1.0))?;
        check::positive(path, "density", self.density.unwrap_or(1.0))?;
        check::finite(path, "centreOfMass", self.centre_of_mass.unwrap_or_default())?;
        check::non_negative(path, "friction", self.friction)?;
        check::within(path, "restitution", self.restitution, 0.0, 1.0)?;
        self.damping.validate(path, "damping")?;
        self.angular_damping.validate(path, "angularDamping")?;
        let is_still = self.velocity == DVec3::ZERO && self.angular_velocity == DVec3::ZERO;
        let cause = format_args!("a fixed body has no velocity: make it kinematic");
        check::that(self.motion != Motion::Fixed || is_still, path, "motion", cause)?;
        let group =
            |key, group: u32| check::that(group < 32, path, key, format_args!("groups go from 0 to 31, not {group}"));
        self.collides_with.iter().flatten().try_for_each(|&other| group("collidesWith", other))?;
        group("group", self.group)
    }

    fn weigh(&self, parts: &[Part], path: &str) -> Result<MassProperties> {
        let unit = MassProperties::of(parts);
        let mass = self.mass.unwrap_or(unit.mass * self.density.unwrap_or(DEFAULT_DENSITY));
        let inertia = match self.inertia {
            Some(Inertia::Moments(moments)) => DMat3::from_diagonal(moments),
            Some(Inertia::Tensor([x, y, z])) => DMat3::from_cols(x, y, z),
            None if unit.mass > 0.0 => unit.inertia * (mass / unit.mass),
            None => DMat3::ZERO,
        };
        let properties = MassProperties { mass, centre: self.centre_of_mass.unwrap_or(unit.centre), inertia };
        if self.motion != Motion::Dynamic {
            return Ok(properties);
        }
        let is_solid = parts.iter().all(|part| !matches!(part.geometry, Geometry::Plane | Geometry::Mesh(_)));
        let cause = format_args!("a plane or a mesh cannot be dynamic: make it fixed or kinematic, or use a hull");
        check::that(is_solid, path, "motion", cause)?;
        if parts.is_empty() && (self.mass.is_none() || self.inertia.is_none()) {
            return Err(Error::input(path, "a dynamic body needs a shape, or a mass and an inertia"));
        }
        check::positive(path, "mass", mass)?;
        let moments = properties.principal().0;
        let is_symmetric = inertia.abs_diff_eq(inertia.transpose(), 1e-6 * moments.max_element());
        let cause = format_args!("must be symmetric, with positive principal moments, not {moments}");
        check::that(is_symmetric && moments.is_finite() && moments.min_element() > 0.0, path, "inertia", cause)?;
        Ok(properties)
    }
}

/// A `collidesWith` list as a bit for each group.
pub(crate) fn group_bits(groups: Option<&[u32]>) -> u32 {
    groups.map_or(u32::MAX, |groups| groups.iter().fold(0, |bits, group| bits | 1 << group))
}
