// The motion of a body that nothing holds.

import package::lib::quaternion::{compose, rotate, rotation_by, unrotate};
import package::rigid::body::{Mass, Pose, Velocity};

// For x = rate × time: exp(-x), and its first and second integral over the time, in units of that time.
fn decay(x: f32) -> vec3f {
    var second = (1.0 - x / 3.0 * (1.0 - x / 4.0 * (1.0 - x / 5.0 * (1.0 - x / 6.0 * (1.0 - x / 7.0))))) / 2.0;
    if x < 0.25 {
        let first = 1.0 - x * second;
        return vec3f(1.0 - x * first, first, second);
    }
    let first = (1.0 - exp(-x)) / x;
    return vec3f(exp(-x), first, (1.0 - first) / x);
}

// Euler's equations, in the principal axes, are dω/dt = coupling × ω.yzx × ω.zxy.
fn gyroscopic_coupling(mass: Mass) -> vec3f {
    let moments = 1.0 / max(mass.inverse_inertia, vec3f(1e-30));
    return (moments.yzx - moments.zxy) * mass.inverse_inertia;
}

// The angle in one go below which `spin_at_midpoint` converges to f32's precision.
const GYROSCOPIC_ANGLE = 0.2;

// The implicit midpoint rule, which keeps the energy and the size of the angular momentum. `half` is half the time.
// The rule turns the momentum by a Cayley transform, so a tangent in the time makes that undo the body's exact turn.
fn spin_at_midpoint(start: vec3f, coupling: vec3f, half: f32) -> vec3f {
    var middle = start;
    for (var round = 0u; round < 7u; round++) {
        let x = dot(middle, middle) * half * half;
        middle = start + half * (1.0 + x / 3.0 * (1.0 + 0.4 * x)) * coupling * middle.yzx * middle.zxy;
    }
    return middle;
}

// Exact for uniform gravity and damping.
fn move_freely(pose: ptr<function, Pose>, velocity: ptr<function, Velocity>, mass: Mass, gravity: vec3f, dt: f32) {
    let slowing = decay(mass.damping * dt);
    (*pose).position += ((*velocity).linear * slowing.y + gravity * dt * slowing.z) * dt;
    (*velocity).linear = (*velocity).linear * slowing.x + gravity * dt * slowing.y;

    // Damping only slows the clock of the torque-free motion.
    let braking = decay(mass.angular_damping * dt);
    let time = dt * braking.y;
    let coupling = gyroscopic_coupling(mass);
    var angular = (*velocity).angular;
    var rotation = (*pose).rotation;
    let pieces = ceil(length(angular) * time / GYROSCOPIC_ANGLE);
    if all(coupling == vec3f()) || pieces > 1024.0 {
        rotation = compose(rotation_by(angular * time), rotation);
    } else if pieces > 0.0 {
        var spin = unrotate(compose(rotation, mass.principal), angular);
        for (var piece = 0u; piece < min(u32(pieces), 1024u); piece++) {
            let middle = spin_at_midpoint(spin, coupling, time / pieces / 2.0);
            rotation = compose(rotation, rotation_by(rotate(mass.principal, middle) * time / pieces));
            spin = 2.0 * middle - spin;
        }
        angular = rotate(normalize(compose(rotation, mass.principal)), spin);
    }
    if any(angular != vec3f()) {
        (*pose).rotation = normalize(rotation);
    }
    (*velocity).angular = angular * braking.x;
}
