// Opens a step: a kick with the last accelerations, then the move into the other position buffer.

import package::lib::grid::thread_index;
import package::lib::progress::is_halted;
import package::particles::moved::moved;
import package::particles::watch::watch_over;

struct Params {
    count: u32,
    side: u32,
    dt: f32,
    // Half of dt for leapfrog, all of it for symplectic Euler.
    kick: f32,
    // 1 if the whole step's damping follows the kick, 0 if half of it comes before.
    damp_after: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> positions: array<vec4f>;
@group(0) @binding(2) var<storage, read> accelerations: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> velocities: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> next_positions: array<vec4f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if is_halted() || i >= params.count {
        return;
    }
    var velocity = velocities[i].xyz;
    let loss = velocities[i].w;
    let kick = accelerations[i].xyz * params.kick;
    if params.damp_after == 1u {
        velocity += kick;
        velocity -= velocity * loss;
    } else {
        velocity += kick - velocity * loss;
    }
    velocities[i] = vec4f(velocity, loss);
    let position = moved(i, positions[i].xyz, velocity * params.dt);
    next_positions[i] = vec4f(position, positions[i].w);
    watch_over(i, params.side, position);
}
