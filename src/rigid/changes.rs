//! Moving and pushing bodies.

use glam::{DQuat, DVec3};

use super::{Bodies, BodyHandle, encode};
use crate::scene::{BodyState, Motion};
use crate::shaders::Change;
use crate::shaders::rigid::Edit;
use crate::{Error, Result};

/// A push on a body, in the world's frame: a force and a torque, or an impulse and an angular impulse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Push {
    /// Through the centre of mass.
    Central(DVec3),
    /// At a point.
    At {
        /// The force or impulse.
        push: DVec3,
        /// Where it acts.
        point: DVec3,
    },
    /// A torque or an angular impulse.
    Twist(DVec3),
}

impl Bodies {
    pub fn set_pose(&mut self, handle: BodyHandle, position: DVec3, rotation: DQuat) -> Result<()> {
        let state = BodyState { position, rotation, ..BodyState::default() }.checked(&place(handle))?;
        let pose = encode::pose(&self.frame, &self.member(handle)?.kind, &state);
        self.newcomers.update(|count| count + 1);
        self.change(
            handle,
            Change { kind: Edit::SET_POSE, vector: pose.position, other: pose.rotation, ..Change::default() },
        )
    }

    pub fn set_velocity(&mut self, handle: BodyHandle, velocity: DVec3, angular_velocity: DVec3) -> Result<()> {
        if self.member(handle)?.kind.body.motion == Motion::Fixed {
            return Err(Error::input(place(handle), "a fixed body has no velocity: make it kinematic"));
        }
        let it = encode::velocity(&self.frame, &BodyState { velocity, angular_velocity, ..BodyState::default() });
        let (vector, other) = (it.linear, it.angular.extend(0.0));
        self.change(handle, Change { kind: Edit::SET_VELOCITY, vector, other, ..Change::default() })
    }

    pub fn apply_force(&mut self, handle: BodyHandle, force: Push) -> Result<()> {
        self.push(handle, Edit::ADD_FORCE, force, self.frame.mass * self.frame.acceleration())
    }

    pub fn apply_impulse(&mut self, handle: BodyHandle, impulse: Push) -> Result<()> {
        self.push(handle, Edit::ADD_IMPULSE, impulse, self.frame.mass * self.frame.speed)
    }

    fn push(&mut self, handle: BodyHandle, kind: u32, push: Push, unit: f64) -> Result<()> {
        let (vector, other) = match push {
            Push::Central(push) => (push, glam::Vec4::ZERO),
            Push::At { push, point } => (push, self.frame.position_in(point, 0.0).extend(1.0)),
            Push::Twist(twist) => (DVec3::ZERO, (twist / unit / self.frame.length).extend(0.0).as_vec4()),
        };
        self.change(handle, Change { kind, vector: (vector / unit).as_vec3(), other, ..Change::default() })
    }

    fn change(&mut self, handle: BodyHandle, change: Change) -> Result<()> {
        self.member(handle)?;
        if !(change.vector.is_finite() && change.other.is_finite()) {
            return Err(Error::input(place(handle), "was given a value that is not finite, or too large for f32"));
        }
        self.pending.get_mut().changes.push(Change { body: handle.index, ..change });
        Ok(())
    }
}

fn place(handle: BodyHandle) -> String {
    format!("body {}", handle.index)
}
