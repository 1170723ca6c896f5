//! Adding, changing and removing joints.

use glam::{DQuat, DVec3, UVec2, Vec3};

use super::{Bodies, BodyHandle, JointHandle, Push};
use crate::frame::Frame;
use crate::gpu::{Buffer, Gpu};
use crate::scene::{Joint, JointKind, Motor};
use crate::shaders::rigid::{GraphJoints, SolveJoints};
use crate::shaders::{JointSettings, JointState};
use crate::{Error, Result};

/// In place of a limit. Its products stay within f32's range.
const ENDLESS: f64 = 1e15;

pub(super) struct JointBuffers {
    pub settings: Buffer<JointSettings>,
    pub states: Buffer<JointState>,
    pub order: Buffer<u32>,
    pub exclusions: Buffer<UVec2>,
    /// How many colours have their own dispatch.
    pub wide_colours: u32,
}

impl JointBuffers {
    pub fn empty(gpu: &Gpu) -> Result<Self> {
        let (settings, states) = (gpu.buffer("joints", 0)?, gpu.buffer("joints", 0)?);
        Ok(Self {
            settings,
            states,
            order: gpu.buffer("joints", 1)?,
            exclusions: gpu.buffer("joints", 1)?,
            wide_colours: 0,
        })
    }
}

/// A joint, as the host keeps it.
#[derive(Clone)]
pub(super) struct Link {
    /// The first is `None` for the world.
    pub bodies: [Option<BodyHandle>; 2],
    /// `None` for a grab.
    pub joint: Option<Joint>,
    pub settings: JointSettings,
    /// Whether it is still as the scene gave it.
    pub is_the_scenes: bool,
}

impl Bodies {
    pub fn joint_handles(&self) -> Vec<JointHandle> {
        self.joints
            .iter()
            .filter(|(.., link)| link.joint.is_some())
            .map(|(index, generation, _)| JointHandle { index, generation })
            .collect()
    }

    /// `path` names the joint in errors.
    pub fn add_joint(&mut self, joint: &Joint, path: &str) -> Result<JointHandle> {
        self.link(self.link_for(joint, path)?)
    }

    pub(super) fn link_for(&self, joint: &Joint, path: &str) -> Result<Link> {
        joint.validate(path)?;
        let in_joint = |error| Error::input(format!("{path}.bodies"), error);
        let handles = joint.bodies.iter().map(|body| self.find(body)).collect::<Result<Vec<_>>>().map_err(in_joint)?;
        let bodies = [handles.first().copied().filter(|_| handles.len() == 2), handles.last().copied()];
        if bodies[0] == bodies[1] || !handles.iter().any(|handle| self.is_dynamic(*handle)) {
            return Err(Error::input(format!("{path}.bodies"), "must differ, and at least one must be dynamic"));
        }
        // A name may come to stand for another body.
        let joint = Joint { bodies: handles.into_iter().map(Into::into).collect(), ..joint.clone() };
        Ok(Link { bodies, settings: settings(&self.frame, &joint, bodies), joint: Some(joint), is_the_scenes: false })
    }

    #[cfg(target_family = "wasm")]
    pub fn check_joint(&self, handle: JointHandle) -> Result<()> {
        self.joints.get("joint", handle.index, handle.generation).map(drop)
    }

    pub fn remove_joint(&mut self, handle: JointHandle) -> Result<()> {
        self.change_joint(handle, |link, _| {
            link.settings = JointSettings::default();
            Ok(())
        })?;
        for body in self.joints.remove(handle.index).iter().flat_map(|link| link.bodies).flatten() {
            self.joints_by_body.remove(&(body.index, handle));
        }
        self.pending.get_mut().are_joints_new = true;
        Ok(())
    }

    /// Changes what drives a joint.
    pub fn drive_joint(&mut self, handle: JointHandle, change: impl FnOnce(&mut Joint)) -> Result<()> {
        self.change_joint(handle, |link, frame| {
            let path = format!("joint {}", handle.index);
            let mut joint = link.joint.clone().ok_or_else(|| Error::input(&path, "belongs to a pointer"))?;
            change(&mut joint);
            joint.validate(&path)?;
            link.settings = settings(frame, &joint, link.bodies);
            (link.joint, link.is_the_scenes) = (Some(joint), false);
            Ok(())
        })
    }

    pub(super) fn remove_joints_of(&mut self, body: BodyHandle) -> Result<()> {
        let from = |index| (index, JointHandle { index: 0, generation: 0 });
        let joints: Vec<_> = self.joints_by_body.range(from(body.index)..from(body.index + 1)).map(|it| it.1).collect();
        joints.into_iter().try_for_each(|joint| self.remove_joint(joint))
    }

    pub(super) fn link(&mut self, link: Link) -> Result<JointHandle> {
        self.make_room_for_joints(1)?;
        let bodies = link.bodies;
        let (index, generation) = self.joints.insert(link);
        let handle = JointHandle { index, generation };
        self.joints_by_body.extend(bodies.iter().flatten().map(|body| (body.index, handle)));
        let pending = self.pending.get_mut();
        pending.joint_states.push(index, JointState::default());
        pending.are_joints_new = true;
        self.change_joint(handle, |_, _| Ok(())).map(|()| handle)
    }

    pub(super) fn make_room_for_joints(&self, more: usize) -> Result<()> {
        let slots = self.joints.free.slots_after(more);
        self.journal.machine(|machine| {
            let (gpu, joints) = (&machine.gpu, &mut machine.joints);
            if slots > joints.settings.len() {
                machine.programs = None;
                joints.states = gpu.with_room("joints", &joints.states, slots)?;
                joints.order = gpu.with_room("joints", &joints.order, 2 * joints.states.len() + 2)?;
                joints.exclusions = gpu.with_room("joints", &joints.exclusions, joints.states.len() + 1)?;
                joints.settings = gpu.with_room("joints", &joints.settings, slots)?;
            }
            Ok(())
        })
    }

    /// Sends a joint's new settings to the device, and wakes its bodies.
    pub(super) fn change_joint(
        &mut self,
        handle: JointHandle,
        change: impl FnOnce(&mut Link, &Frame) -> Result<()>,
    ) -> Result<()> {
        let link = self.joints.get_mut("joint", handle.index, handle.generation)?;
        change(link, &self.frame)?;
        self.pending.get_mut().joints.push(handle.index, link.settings);
        for body in link.bodies.into_iter().flatten() {
            if self.is_dynamic(body) {
                self.apply_impulse(body, Push::Central(DVec3::ZERO))?;
            }
        }
        Ok(())
    }
}

fn settings(frame: &Frame, joint: &Joint, bodies: [Option<BodyHandle>; 2]) -> JointSettings {
    let (kind, unit) = match joint.kind {
        JointKind::Ball => (SolveJoints::BALL, 1.0),
        JointKind::Hinge => (SolveJoints::HINGE, 1.0),
        JointKind::Fixed => (SolveJoints::WELD, 1.0),
        JointKind::Slider => (SolveJoints::SLIDER, frame.length),
        JointKind::Spring => (SolveJoints::SPRING, frame.length),
    };
    let (speed, force) = (unit / frame.time(), frame.mass * frame.speed * frame.speed / unit);
    let limits = match (joint.kind, joint.limits) {
        (JointKind::Fixed, _) => [0.0; 2],
        // A tilt is never below zero, where its row has no direction.
        (JointKind::Ball, Some([..=0.0, most])) => [-f64::INFINITY, most],
        (_, limits) => limits.unwrap_or([-f64::INFINITY, f64::INFINITY]),
    };
    let Motor { speed: motor_speed, max_force } = joint.motor.unwrap_or(Motor { speed: 0.0, max_force: Some(0.0) });
    let anchors = [joint.anchor, if joint.kind == JointKind::Spring { joint.other_anchor } else { joint.anchor }];
    let [first_anchor, second_anchor] =
        anchors.map(|it| it.map_or(Vec3::ZERO, |anchor| frame.position_in(anchor, 0.0)));
    let narrow = |value: f64| value.clamp(-ENDLESS, ENDLESS) as f32;
    JointSettings {
        frame: DQuat::from_rotation_arc(DVec3::X, joint.axis.unwrap_or(DVec3::X).normalize()).as_quat().into(),
        first_anchor,
        second_anchor,
        kind,
        rest: narrow(joint.rest.unwrap_or(0.0) / unit),
        bodies: bodies.map(|body| body.map_or(GraphJoints::WORLD, |body| body.index)).into(),
        limits: limits.map(|limit| narrow(limit / unit)).into(),
        stiffness: narrow(joint.stiffness * unit / force),
        damping: narrow(joint.damping * speed / force),
        motor_speed: narrow(motor_speed / speed),
        motor_force: narrow(max_force.unwrap_or(f64::INFINITY) / force),
        unset: glam::UVec3::from([anchors[0].is_none(), anchors[1].is_none(), joint.rest.is_none()].map(u32::from)),
        ..JointSettings::default()
    }
}
