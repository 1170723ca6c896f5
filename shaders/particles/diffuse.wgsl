// Opens a step in a heat bath. Langevin motion is the BAOA of BAOAB (Leimkuhler and Matthews 2013).

import package::lib::grid::thread_index;
import package::lib::progress::{is_halted, progress};
import package::lib::random::{PARTICLE_STREAM, normal_noise};
import package::particles::moved::moved;
import package::particles::watch::watch_over;

override BROWNIAN: bool;

struct Params {
    seed: vec2u,
    count: u32,
    side: u32,
    dt: f32,
    root_kt: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> positions: array<vec4f>;
@group(0) @binding(2) var<storage, read> accelerations: array<vec4f>;
// In x, Brownian motion has dt / γ, and Langevin the share of the velocity that a step takes.
// In y, the noise at kT = 1.
@group(0) @binding(3) var<storage, read> responses: array<vec2f>;
@group(0) @binding(4) var<storage, read_write> velocities: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> next_positions: array<vec4f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if is_halted() || i >= params.count {
        return;
    }
    let response = responses[i];
    let noise = normal_noise(params.seed, progress.step, i, PARTICLE_STREAM) * (response.y * params.root_kt);
    var displacement = accelerations[i].xyz * response.x + noise;
    if !BROWNIAN {
        let kicked = velocities[i].xyz + accelerations[i].xyz * (params.dt / 2.0);
        let change = noise - kicked * response.x;
        velocities[i] = vec4f(kicked + change, 0.0);
        displacement = (kicked + change / 2.0) * params.dt;
    }
    let position = moved(i, positions[i].xyz, displacement);
    next_positions[i] = vec4f(position, positions[i].w);
    watch_over(i, params.side, position);
}
