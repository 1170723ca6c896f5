// What fields keep for each body. They kick it before and after the rigid step, which makes that step leapfrog's drift.

import package::rigid::body::Velocity;

// The kinds of dynamics.
const NEWTONIAN = 0u;
const LANGEVIN = 1u;
const BROWNIAN = 2u;

const NO_CARRIER = 0xffffffffu;

struct BodyLink {
    // The rates along and about the body's axes, times the step.
    damping: vec3f,
    carrier: u32,
    angular_damping: vec3f,
}

struct BodyDrive {
    // From grids and analytic forces, at the end of the last step.
    acceleration: vec3f,
    torque: vec3f,
    // A body in a bath drifts at its mean velocity. These are the velocity and angular momentum that it is then owed.
    owed_velocity: vec3f,
    owed_spin: vec3f,
}

// A body that is pushed stays awake.
fn changed(velocity: Velocity, linear: vec3f, angular: vec3f) -> Velocity {
    if all(linear == velocity.linear) && all(angular == velocity.angular) {
        return velocity;
    }
    return Velocity(linear, 0u, angular, 0u);
}
