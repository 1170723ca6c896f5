//! Bodies in the device's units and layout.

use glam::{DVec3, Vec4};

use super::BodyHandle;
use crate::frame::Frame;
use crate::scene::{BodyKind, BodyState, Damping, LoadedBody, LoadedScene, Motion, group_bits};
use crate::shaders::rigid::{CollidePairs, Finish, RaysCast};
use crate::shaders::{Collider, Mass, Pose, Shape, Velocity};
use crate::shapes::{Geometry, Part};
use crate::{Error, Result};

/// Puts the typical moving body near the origin, with a size and mass near 1, and makes a step take about 1.
pub(super) fn frame(loaded: &LoadedScene) -> Frame {
    let is_dynamic = |body: &&LoadedBody| body.kind.body.motion == Motion::Dynamic;
    let any_dynamic = loaded.bodies.iter().any(|body| is_dynamic(&body));
    let typical: Vec<_> = loaded.bodies.iter().filter(|body| !any_dynamic || is_dynamic(body)).collect();
    let samples = typical.iter().step_by(typical.len().div_ceil(4096).max(1));
    Frame::at_rest(samples.map(|body| (body.centre(), body.kind.reach(), body.kind.mass.mass)), loaded.scene.dt)
}

/// Refuses what f32 cannot hold beside the world's typical body.
pub(super) fn check_kind(frame: &Frame, kind: &BodyKind) -> Result<()> {
    let (size, mass) = (kind.reach() / frame.length, kind.mass.mass / frame.mass);
    check_range("mass", kind.body.motion != Motion::Dynamic || (1e-15..1e15).contains(&mass))?;
    check_range("size", size == 0.0 || (1e-6..1e9).contains(&size))
}

/// The same for a body's state, which must also be sound.
pub(super) fn check_state(frame: &Frame, body: &LoadedBody) -> Result<()> {
    let BodyState { velocity: speed, angular_velocity: spin, .. } = body.state.checked("")?;
    if body.kind.body.motion == Motion::Fixed && [speed, spin] != [DVec3::ZERO; 2] {
        return Err(Error::input("velocity", "a fixed body has none: make it kinematic"));
    }
    let Velocity { linear, angular, .. } = velocity(frame, &body.state);
    check_range("position", pose(frame, &body.kind, &body.state).position.abs().max_element() <= 1e12)?;
    check_range("velocity", linear.abs().max(angular.abs()).max_element() <= 1e12)
}

fn check_range(what: &str, fits: bool) -> Result<()> {
    if fits { Ok(()) } else { Err(Error::input(what, "is too far from that of the other bodies for a GPU's f32")) }
}

pub(super) fn pose(frame: &Frame, kind: &BodyKind, state: &BodyState) -> Pose {
    let rotation = state.rotation.normalize();
    let position = frame.position_in(state.position + rotation * kind.mass.centre, 0.0);
    Pose { position, rotation: rotation.as_quat().into(), ..Pose::default() }
}

pub(super) fn velocity(frame: &Frame, state: &BodyState) -> Velocity {
    let angular = (state.angular_velocity * frame.time()).as_vec3();
    Velocity { linear: frame.velocity_in(state.velocity), angular, ..Velocity::default() }
}

pub(super) fn state(frame: &Frame, kind: &BodyKind, pose: &Pose, velocity: &Velocity) -> BodyState {
    let rotation = glam::Quat::from_vec4(pose.rotation).as_dquat();
    BodyState {
        position: frame.position_out(pose.position, 0.0) - rotation * kind.mass.centre,
        rotation,
        velocity: frame.velocity_out(velocity.linear),
        angular_velocity: velocity.angular.as_dvec3() / frame.time(),
    }
}

pub(super) fn mass(frame: &Frame, kind: &BodyKind, is_in_bath: bool) -> Mass {
    // A thermostat applies the friction itself.
    let rate = |it: Damping| if is_in_bath { 0.0 } else { (it.per_axis().x * frame.time()).min(1e9) as f32 };
    let unmoved = Mass { principal: Vec4::W, reach: (kind.reach() / frame.length) as f32, ..Mass::default() };
    match kind.body.motion {
        Motion::Fixed => Mass { motion: Finish::FIXED, ..unmoved },
        Motion::Kinematic => Mass { motion: Finish::KINEMATIC, ..unmoved },
        Motion::Dynamic => {
            let (moments, axes) = kind.mass.principal();
            Mass {
                inverse_inertia: (frame.mass * frame.length * frame.length / moments).as_vec3(),
                inverse_mass: (frame.mass / kind.mass.mass) as f32,
                principal: axes.as_quat().into(),
                damping: rate(kind.body.damping),
                angular_damping: rate(kind.body.angular_damping),
                motion: Finish::DYNAMIC,
                ..unmoved
            }
        }
    }
}

/// It is yet to be given a body.
pub(super) fn collider(frame: &Frame, kind: &BodyKind, part: &Part, shape: Shape) -> Collider {
    let body = &kind.body;
    let flag = |is_set: bool, bit: u32| if is_set { bit } else { 0 };
    let core = match part.geometry {
        Geometry::Sphere { .. } => 0.0,
        Geometry::Capsule { half_length, .. } => half_length,
        ref other => other.reach(),
    };
    Collider {
        shape,
        group: 1 << body.group,
        partners: group_bits(body.collides_with.as_deref()),
        friction: body.friction.min(1e9) as f32,
        restitution: body.restitution as f32,
        flags: flag(body.motion == Motion::Dynamic, CollidePairs::MOVABLE)
            | flag(body.events, CollidePairs::WATCHED)
            | flag(!body.visible, RaysCast::HIDDEN),
        swing: ((DVec3::distance(part.position, kind.mass.centre) + core) / frame.length) as f32,
        ..Collider::default()
    }
}

/// The contacts that end still name a removed body through its colliders.
pub(super) fn removed_collider(body: BodyHandle) -> Collider {
    Collider { body: body.index, generation: body.generation, ..Collider::default() }
}
