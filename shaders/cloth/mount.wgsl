// Mounts are all that moves cloth from outside: a cloth's own frame, a bone, a rigid body.
// Each goes smoothly from one pose to another through a step.

import package::lib::quaternion::{compose, conjugate, rotate};
import package::shapes::shape::Shape;
import package::cloth::state::MountPose;

// An entry also holds one collider, which may ride on any mount: a kernel has too few bindings to keep them apart.
struct Mount {
    start: MountPose,
    // Its scale is not positive before the mount's first step.
    end: MountPose,
    // The poses are relative to this, which keeps their precision far from the origin.
    base: vec3f,
    // Which of JUMPED, PUSHABLE and TIED hold.
    traits: u32,
    shape: Shape,
    carrier: u32,
    friction: f32,
    // How much wider than `shape.radius` a capsule is at the top, and narrower at the bottom.
    taper: f32,
    // The length, on the carrier, of the shape's unit.
    unit: f32,
}

// It did not travel to its start, so cloth that follows it goes along unstirred.
const JUMPED = 1u;
const PUSHABLE = 2u;
// Cloth is tied to it.
const TIED = 4u;
const RESTLESS = 1e18;

// The box that a collider sweeps in a step.
struct Sweep {
    low: vec3f,
    group: u32,
    high: vec3f,
    partners: u32,
    // As `stirring` gives it.
    speed: f32,
}

// Ties a vertex to a blend of mounts.
struct Binding {
    position: vec3f,
    // Zero for a pin, and negative for no limit.
    max_distance: f32,
    normal: vec3f,
    carriers: vec4u,
    weights: vec4f,
}

// The pose when `share` of the step has gone.
fn pose_at(mount: Mount, share: f32) -> MountPose {
    let position = mount.start.position + (mount.end.position - mount.start.position) * share;
    let rotation = normalize(mount.start.rotation + (mount.end.rotation - mount.start.rotation) * share);
    return MountPose(position, mount.start.scale + (mount.end.scale - mount.start.scale) * share, rotation);
}

// A point of the mount, as seen from `origin`.
fn place(mount: Mount, share: f32, local: vec3f, origin: vec3f) -> vec3f {
    let pose = pose_at(mount, share);
    return (mount.base - origin + pose.position) + rotate(pose.rotation, local * pose.scale);
}

// How far a point of the mount moves between two shares of the step.
fn travel(mount: Mount, shares: vec2f, local: vec3f) -> vec3f {
    let before = pose_at(mount, shares.x);
    let after = pose_at(mount, shares.y);
    let turned = rotate(after.rotation, local * after.scale) - rotate(before.rotation, local * before.scale);
    return (mount.end.position - mount.start.position) * (shares.y - shares.x) + turned;
}

// As an axis times an angle.
fn turn_between(start: vec4f, end: vec4f) -> vec3f {
    let turn = compose(nearest_turn(end, start), conjugate(start));
    // The first terms of 2 asin(x) / x.
    return turn.xyz * (2.0 + dot(turn.xyz, turn.xyz) / 3.0);
}

fn turn_of(mount: Mount) -> vec3f {
    return turn_between(mount.start.rotation, mount.end.rotation);
}

// The speed by which a mount keeps cloth awake, if its points move by `motion` in a step of `dt`. A dynamic body is
// never quite still. Anything else moves on purpose, however slowly.
fn stirring(mount: Mount, motion: f32, dt: f32) -> f32 {
    let is_moving = any(mount.start.position != mount.end.position) || any(mount.start.rotation != mount.end.rotation);
    let is_driven = (mount.traits & JUMPED) != 0u || (is_moving && (mount.traits & PUSHABLE) == 0u);
    return select(motion / dt, RESTLESS, is_driven);
}

// The same rotation as `rotation`, on the side of `near`, so that blending them takes the short way.
fn nearest_turn(rotation: vec4f, near: vec4f) -> vec4f {
    return select(rotation, -rotation, dot(rotation, near) < 0.0);
}
