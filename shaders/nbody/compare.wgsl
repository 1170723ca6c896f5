// Sets the accelerations in use beside exact ones, for a sample of the bodies.

import package::particles::pulls::total_pull;

struct Params {
    samples: u32,
    stride: u32,
    layers: u32,
}

struct Comparison {
    found: vec4f,
    exact: vec4f,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> in_use: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> comparisons: array<Comparison>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.samples {
        comparisons[id.x] = Comparison(in_use[id.x * params.stride], total_pull(id.x, params.samples, params.layers));
    }
}
