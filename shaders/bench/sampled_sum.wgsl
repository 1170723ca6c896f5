// The direct sum for a sample of the bodies, against which the tree is judged. A workgroup takes one body.

import package::lib::sum::{SUM_THREADS, workgroup_sum};
import package::nbody::pair::{add_pull, separate};

struct Params {
    count: u32,
    softening: f32,
    first_sample: u32,
    stride: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> pulls: array<vec4f>;

@compute @workgroup_size(SUM_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let sample = params.first_sample + id.x;
    let position = bodies[sample * params.stride].xyz;
    var sum = vec4f();
    for (var i = lane; i < params.count; i += SUM_THREADS) {
        sum = add_pull(sum, separate(position, params.softening, bodies[i].xyz, 0.0), bodies[i].w, false);
    }
    let total = workgroup_sum(lane, sum);
    if lane == 0u {
        pulls[sample] = total;
    }
}
