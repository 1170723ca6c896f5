//! One entry of the scene's `joints` list.

use std::f64::consts::PI;

use glam::DVec3;
use schemars::JsonSchema;

use super::catalogue::Catalogue;
use super::check;
use crate::{Error, Result};

/// Ties two bodies together, or one to the world. Points and axes are in the world's frame, with the bodies as they
/// lie at the joint's first step.
///
/// `limits`, `motor` and the spring act on the joint's free coordinate: for a hinge the second body's angle about the
/// axis, for a slider its travel along it, for a ball its tilt from it, and for a spring the length.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Joint {
    /// What it allows.
    pub kind: JointKind,
    /// Two bodies, or one that is tied to the world.
    pub bodies: Vec<BodyRef>,
    /// The pivot: by default the last body's centre of mass. For a spring, its first end.
    #[schemars(with = "Option<[f64; 3]>")]
    pub anchor: Option<DVec3>,
    /// A spring's end on its last body. Each end is by default that body's centre of mass.
    #[schemars(with = "Option<[f64; 3]>")]
    pub other_anchor: Option<DVec3>,
    /// A hinge and a slider need one, as does a ball with limits or a spring.
    #[schemars(with = "Option<[f64; 3]>")]
    pub axis: Option<DVec3>,
    /// The least and the most. Angles are in radians, within ±π.
    pub limits: Option<[f64; 2]>,
    /// Drives a hinge, a slider or a spring.
    pub motor: Option<Motor>,
    /// Force per length, or torque per radian, towards `rest`.
    #[serde(default)]
    pub stiffness: f64,
    /// Force or torque per unit of speed.
    #[serde(default)]
    pub damping: f64,
    /// By default the coordinate at the start.
    pub rest: Option<f64>,
    /// Whether its two bodies collide with each other. By default only a spring's do.
    pub collide: Option<bool>,
}

/// What a joint allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum JointKind {
    /// Any turn about the anchor.
    Ball,
    /// Turning about the axis.
    Hinge,
    /// Moving along the axis.
    Slider,
    /// Nothing.
    Fixed,
    /// Anything, against a force along the line between two points. With `limits` it is a rope or a rod.
    Spring,
}

/// Names a body.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(untagged, expecting = "a body's number or name")]
pub enum BodyRef {
    /// Its place among the scene's bodies, from 0 and with arrays and stacks counted out; or its handle as a number.
    Number(u64),
    /// The first body of this `name`.
    Name(String),
}

/// Holds a joint at a speed.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Motor {
    /// Radians or length per unit time. Zero makes it a brake.
    pub speed: f64,
    /// The most force or torque that it gives. By default there is no limit.
    pub max_force: Option<f64>,
}

impl Joint {
    /// A joint with every default.
    pub fn new(kind: JointKind, bodies: impl IntoIterator<Item = impl Into<BodyRef>>) -> Self {
        Self {
            kind,
            bodies: bodies.into_iter().map(Into::into).collect(),
            anchor: None,
            other_anchor: None,
            axis: None,
            limits: None,
            motor: None,
            stiffness: 0.0,
            damping: 0.0,
            rest: None,
            collide: None,
        }
    }

    /// Checks all but that its bodies exist.
    pub(crate) fn validate(&self, path: &str) -> Result<()> {
        use JointKind::{Ball, Fixed, Hinge, Slider, Spring};
        let require = |holds, key, cause: &str| check::that(holds, path, key, format_args!("{cause}"));
        let (kind, is_sprung) = (self.kind, self.stiffness != 0.0 || self.damping != 0.0);
        require(matches!(self.bodies.len(), 1 | 2), "bodies", "must be two bodies, or one that is tied to the world")?;
        check::finite(path, "anchor", self.anchor.unwrap_or_default())?;
        check::finite(path, "otherAnchor", self.other_anchor.unwrap_or_default())?;
        check::non_negative(path, "stiffness", self.stiffness)?;
        check::non_negative(path, "damping", self.damping)?;
        require(self.rest.is_none_or(f64::is_finite), "rest", "is not finite")?;
        require(kind == Spring || self.other_anchor.is_none(), "otherAnchor", "is only for a spring")?;
        let is_anchored = kind != Spring || self.bodies.len() == 2 || self.anchor.is_some();
        require(is_anchored, "anchor", "a spring to the world needs one")?;
        let is_driven = is_sprung || self.limits.is_some() || self.motor.is_some();
        require(kind != Fixed || !is_driven, "kind", "a fixed joint has no limits, motor or spring")?;
        require(kind != Spring || is_driven, "stiffness", "a spring needs stiffness, damping, limits or a motor")?;
        let needs_axis = matches!(kind, Hinge | Slider) || kind == Ball && is_driven;
        let has_axis = self.axis.map_or(!needs_axis, |axis| axis.length_squared().is_normal());
        require(has_axis, "axis", "this joint needs an axis of finite, non-zero length")?;
        if let Some([least, most]) = self.limits {
            require(least <= most && (most - least).is_finite(), "limits", "must be finite, with the least first")?;
            require(!matches!(kind, Ball | Hinge) || (-PI <= least && most <= PI), "limits", "are radians within ±π")?;
            require(!matches!(kind, Ball | Spring) || most >= 0.0, "limits", "a tilt or a length is never below 0")?;
        }
        if let Some(motor) = self.motor {
            require(kind != Ball, "motor", "a ball joint has none")?;
            require(
                motor.max_force.is_some() || self.limits.is_none(),
                "motor.maxForce",
                "is needed, or no limit could stop it",
            )?;
            require(motor.speed.is_finite(), "motor.speed", "is not finite")?;
            check::non_negative(path, "motor.maxForce", motor.max_force.unwrap_or(0.0))?;
        }
        Ok(())
    }
}

/// The joints, with every body named by its number.
pub(super) fn load(joints: &[Joint], body_count: usize, numbers: &Catalogue<usize>) -> Result<Vec<Joint>> {
    let mut joints = joints.to_vec();
    for (index, joint) in joints.iter_mut().enumerate() {
        for (side, body) in joint.bodies.iter_mut().enumerate() {
            let missing = |cause| Error::input(format!("joints[{index}].bodies[{side}]"), cause);
            match body {
                BodyRef::Number(number) if *number < body_count as u64 => {}
                BodyRef::Number(number) => {
                    return Err(missing(format!("there is no body {number}: the scene has {body_count}")));
                }
                BodyRef::Name(name) => {
                    let number = numbers.get(name).ok_or_else(|| missing(format!("no body is named `{name}`")))?;
                    *body = BodyRef::Number(*number as u64);
                }
            }
        }
    }
    Ok(joints)
}
