// The exact pull of one slice of the bodies on each sampled body.

import package::nbody::pair::{add_pull, separate, softening_of};
import package::nbody::tree::audit::{Audit, SAMPLES, is_due, sampled_body};

struct Params {
    count: u32,
    softening: f32,
    purpose: u32,
    slices: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> audit: Audit;
@group(0) @binding(2) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> exact: array<vec4f>;

@compute @workgroup_size(SAMPLES)
fn main(@builtin(workgroup_id) slice: vec3u, @builtin(local_invocation_index) sample: u32) {
    if !is_due(audit, params.purpose) {
        return;
    }
    let body = sampled_body(sample, audit, params.count);
    let position = bodies[body].xyz;
    let softening = softening_of(body, params.softening);
    let slice_size = (params.count + params.slices - 1u) / params.slices;
    var sum = vec4f();
    for (var i = slice.x * slice_size; i < min((slice.x + 1u) * slice_size, params.count); i++) {
        let pair = separate(position, softening, bodies[i].xyz, softening_of(i, params.softening));
        sum = add_pull(sum, pair, bodies[i].w, false);
    }
    exact[slice.x * SAMPLES + sample] = sum;
}
