//! The rigid bodies, as one part of a world.

use glam::{DQuat, DVec3};

use super::World;
use crate::formats::bodies::BodyRow;
use crate::rigid::{Bodies, BodyHandle, BodyPoses, BodyStates, ContactEvent, JointHandle, Push, RayCast, RayHits};
use crate::scene::{Assets, Body, BodyRef, BodyState, Joint, LoadedBody, Motor};
use crate::{Error, FieldForce, Result};

impl World {
    /// The number of bodies.
    pub fn body_count(&self) -> usize {
        self.bodies.as_ref().map_or(0, Bodies::count)
    }

    /// Every body, in the order in which reads give them.
    pub fn body_handles(&self) -> Vec<BodyHandle> {
        self.bodies.iter().flat_map(Bodies::iter).map(|(handle, ..)| handle).collect()
    }

    /// The first body of this `name`.
    pub fn body_named(&self, name: &str) -> Result<BodyHandle> {
        self.bodies()?.find(&BodyRef::Name(name.into()))
    }

    /// Adds one body that needs no files.
    pub fn add_body(&mut self, body: &Body) -> Result<BodyHandle> {
        match &body.load("body", &Assets::new(), 0)?[..] {
            one @ [_] => Ok(self.add_bodies(one)?[0]),
            many => Err(Error::input("body", format!("stands for {} bodies: use add_bodies", many.len()))),
        }
    }

    /// Adds bodies that [`Body::load`] gave: all of them or, after an error, none.
    pub fn add_bodies(&mut self, bodies: &[LoadedBody]) -> Result<Vec<BodyHandle>> {
        self.admit_to_fields(bodies)?;
        let (handles, are_buffers_new) = self.bodies_mut()?.add(bodies)?;
        self.refit_fields()?;
        if are_buffers_new || self.cloths.as_ref().is_some_and(|cloths| cloths.is_unready_for(bodies)) {
            self.couple()?;
        }
        self.cloths.iter().try_for_each(|cloths| cloths.introduce(self.bodies()?, &handles))?;
        Ok(handles)
    }

    /// Removes a body and its joints.
    pub fn remove_body(&mut self, body: BodyHandle) -> Result<()> {
        self.remove_bodies(&[body])
    }

    /// Removes bodies and their joints: all of them or, after an error, none.
    pub fn remove_bodies(&mut self, bodies: &[BodyHandle]) -> Result<()> {
        if self.bodies_mut()?.remove(bodies)? {
            self.couple()?;
        }
        self.refit_fields()
    }

    /// Moves a body at once. To have a kinematic body push and carry others, set its velocity instead.
    pub fn set_body_pose(&mut self, body: BodyHandle, position: DVec3, rotation: DQuat) -> Result<()> {
        self.fields.iter_mut().for_each(|fields| fields.is_stale = true);
        self.bodies_mut()?.set_pose(body, position, rotation)
    }

    /// Sets the velocity of a body's centre of mass, and its angular velocity in the world's frame.
    pub fn set_body_velocity(&mut self, body: BodyHandle, velocity: DVec3, angular_velocity: DVec3) -> Result<()> {
        self.bodies_mut()?.set_velocity(body, velocity, angular_velocity)
    }

    /// Adds a force or torque that acts during the next step.
    pub fn apply_force(&mut self, body: BodyHandle, force: Push) -> Result<()> {
        self.bodies_mut()?.apply_force(body, force)
    }

    /// Changes a body's momentum or angular momentum at once.
    pub fn apply_impulse(&mut self, body: BodyHandle, impulse: Push) -> Result<()> {
        self.bodies_mut()?.apply_impulse(body, impulse)
    }

    /// Every joint. The scene's come first, in its order.
    pub fn joint_handles(&self) -> Vec<JointHandle> {
        self.bodies.as_ref().map_or(Vec::new(), Bodies::joint_handles)
    }

    /// Ties bodies together as they lie at the start of the next step.
    pub fn add_joint(&mut self, joint: &Joint) -> Result<JointHandle> {
        self.bodies_mut()?.add_joint(joint, "joint")
    }

    /// Removes a joint.
    pub fn remove_joint(&mut self, joint: JointHandle) -> Result<()> {
        self.bodies_mut()?.remove_joint(joint)
    }

    /// Changes a joint's motor, or takes it away.
    pub fn set_joint_motor(&mut self, joint: JointHandle, motor: Option<Motor>) -> Result<()> {
        self.bodies_mut()?.drive_joint(joint, |joint| joint.motor = motor)
    }

    /// Changes the angle or length to which a joint's spring pulls, which makes it a servo.
    pub fn set_joint_rest(&mut self, joint: JointHandle, rest: f64) -> Result<()> {
        self.bodies_mut()?.drive_joint(joint, |joint| joint.rest = Some(rest))
    }

    /// Finds the first body along each ray.
    pub fn cast_rays(&self, rays: &[RayCast]) -> impl Future<Output = Result<RayHits>> + use<> {
        let hits = self.bodies().and_then(|bodies| bodies.cast_rays(rays, false));
        async move { hits?.await }
    }

    /// The contact events since the last call, in order. Await each call's result before the next one's.
    pub fn take_contact_events(&mut self) -> impl Future<Output = Result<Vec<ContactEvent>>> + use<> {
        let events = self.bodies_mut().and_then(Bodies::take_events);
        async move { events?.await }
    }

    /// Reads every body's pose and velocity.
    pub fn read_bodies(&self) -> impl Future<Output = Result<BodyStates>> + use<> {
        let (step, read) = (self.clock.step, self.bodies.as_ref().map(Bodies::read_states));
        async move { if let Some(read) = read { read.await } else { Ok(BodyStates { step, ..BodyStates::default() }) } }
    }

    /// Reads the rows of `bodies.csv`.
    pub fn read_body_rows(&self) -> impl Future<Output = Result<Vec<BodyRow>>> + use<> {
        let (read, forces) = (self.read_bodies(), self.read_field_forces());
        let row = |(BodyState { position, rotation, velocity, angular_velocity }, FieldForce { force, torque })| {
            BodyRow { position, rotation, velocity, angular_velocity, force, torque }
        };
        async move { Ok(read.await?.states.into_iter().zip(forces.await?.bodies).map(row).collect()) }
    }

    /// Reads only the poses, which takes half as long.
    pub fn read_body_poses(&self) -> impl Future<Output = Result<BodyPoses>> + use<> {
        let (step, read) = (self.clock.step, self.bodies.as_ref().map(Bodies::read_poses));
        async move { if let Some(read) = read { read.await } else { Ok(BodyPoses { step, ..BodyPoses::default() }) } }
    }

    pub(crate) fn bodies(&self) -> Result<&Bodies> {
        self.bodies.as_ref().ok_or_else(|| Error::needs_gpu("bodies"))
    }

    pub(crate) fn bodies_mut(&mut self) -> Result<&mut Bodies> {
        self.bodies.as_mut().ok_or_else(|| Error::needs_gpu("bodies"))
    }
}
