// Closes a step: moves every body.

import package::lib::grid::thread_index;
import package::rigid::body::{ABSENT, DYNAMIC, FIXED, KINEMATIC, Load, Mass, Pose, Velocity, spin_from};
import package::rigid::free::move_freely;
import package::rigid::progress::is_halted;

struct Params {
    gravity: vec3f,
    dt: f32,
    count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> masses: array<Mass>;
@group(0) @binding(2) var<storage, read_write> poses: array<Pose>;
@group(0) @binding(3) var<storage, read_write> previous_poses: array<Pose>;
@group(0) @binding(4) var<storage, read_write> velocities: array<Velocity>;
@group(0) @binding(5) var<storage, read_write> loads: array<Load>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let body = thread_index(id);
    if is_halted() || body >= params.count {
        return;
    }
    let mass = masses[body];
    let load = loads[body];
    var pose = poses[body];
    var velocity = velocities[body];
    previous_poses[body] = pose;
    loads[body] = Load();
    switch mass.motion {
        case DYNAMIC, KINEMATIC: {
            // A kick, then a drift: that is symplectic for a load that depends on the pose.
            velocity.linear += load.force * mass.inverse_mass * params.dt;
            velocity.angular += spin_from(mass, pose.rotation, load.torque * params.dt);
            move_freely(&pose, &velocity, mass, select(vec3f(), params.gravity, mass.motion == DYNAMIC), params.dt);
        }
        case ABSENT, FIXED, default: {}
    }
    poses[body] = pose;
    velocities[body] = velocity;
}
