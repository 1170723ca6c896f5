// The state of bodies and their colliders, in the units of the bodies' frame.

import package::lib::quaternion::{compose, rotate, unrotate};
import package::shapes::shape::Shape;

// Values of `Mass.motion`. A slot that holds no body is all zeros.
const ABSENT = 0u;
const FIXED = 1u;
const KINEMATIC = 2u;
const DYNAMIC = 3u;

struct Pose {
    // Of the centre of mass.
    position: vec3f,
    // From the body's axes, as the user gave them, to the world's.
    rotation: vec4f,
}

struct Velocity {
    linear: vec3f,
    // The steps for which it has been nearly at rest. Zero wakes it.
    calm: u32,
    // In the world's axes.
    angular: vec3f,
    // 1 if it has not moved since the start of the last step.
    still: u32,
}

struct Mass {
    // Along the principal axes. Both are zero unless the body is dynamic.
    inverse_inertia: vec3f,
    inverse_mass: f32,
    // From the principal axes to the body's.
    principal: vec4f,
    damping: f32,
    angular_damping: f32,
    // From the centre of mass to the farthest point.
    reach: f32,
    motion: u32,
}

// What acts on a body from outside during the coming step, which takes it and leaves zero. In the world's axes.
struct Load {
    force: vec3f,
    // About the centre of mass.
    torque: vec3f,
}

// Bits of `Collider.flags`.
const MOVABLE = 1u;
const WATCHED = 2u;
const HIDDEN = 4u;

// A slot that holds no collider has the kind `NO_SHAPE`.
struct Collider {
    shape: Shape,
    body: u32,
    generation: u32,
    // One bit, and the bits of the groups that it collides with.
    group: u32,
    partners: u32,
    friction: f32,
    restitution: f32,
    flags: u32,
    // How far a point of its surface can move, other than along the surface, when the body turns by a radian.
    swing: f32,
}

// The change of angular velocity that an angular impulse gives.
fn spin_from(mass: Mass, rotation: vec4f, impulse: vec3f) -> vec3f {
    let axes = compose(rotation, mass.principal);
    return rotate(axes, mass.inverse_inertia * unrotate(axes, impulse));
}
