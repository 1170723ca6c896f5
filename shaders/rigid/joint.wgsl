// Joints. Each has a frame on each of its two bodies, whose x axes lie along the joint's axis.

const NO_JOINT = 0u;
const BALL = 1u;
const HINGE = 2u;
const SLIDER = 3u;
const WELD = 4u;
const SPRING = 5u;
// A soft ball joint to the world, with which a pointer pulls. Its second anchor is given in the body's axes.
const GRAB = 6u;

// In place of the first body.
const WORLD = 0xffffffffu;

// For `JointState.free_impulses`. The upper limit pushes the other way.
const FREE_SIGNS = vec4f(1.0, 1.0, 1.0, -1.0);

// As the user gave it, in the world's axes.
struct JointSettings {
    frame: vec4f,
    first_anchor: vec3f,
    kind: u32,
    second_anchor: vec3f,
    // From here on all is about the free coordinate, an angle or a distance. A grab has its greatest force here.
    rest: f32,
    bodies: vec2u,
    limits: vec2f,
    stiffness: f32,
    damping: f32,
    motor_speed: f32,
    motor_force: f32,
    // 1 for each of the anchors and the rest that is to be taken from the bodies.
    unset: vec3u,
}

// All zeros until the joint's first step.
struct JointState {
    // In each body's axes, from its centre of mass. In w, the first anchor has a hinge's angle with its whole turns,
    // and the second has the length at the start.
    frames: array<vec4f, 2>,
    anchors: array<vec4f, 2>,
    // Those of one substep, on the five locked rows.
    impulses: array<f32, 5>,
    // On the free row: the spring's, the motor's, and the lower and upper limit's.
    free_impulses: vec4f,
    // What they have come to in this substep: for the second body, and the turning of each.
    linear: vec3f,
    first_angular: vec3f,
    second_angular: vec3f,
}

// The most by which the joint's angular impulse on one body changes, in a substep, as that body turns by a radian.
fn joint_moment(kind: u32, state: JointState, side: u32) -> f32 {
    let last = vec2f(state.impulses[4], dot(state.free_impulses, FREE_SIGNS));
    let linear_and_angular = select(last, last.yx, kind == SLIDER || kind == SPRING);
    let linear = vec3f(state.impulses[0], state.impulses[1], linear_and_angular.x);
    let angular = vec3f(state.impulses[2], state.impulses[3], linear_and_angular.y);
    return length(linear) * length(select(state.anchors[0], state.anchors[1], side == 1u).xyz) + length(angular);
}
