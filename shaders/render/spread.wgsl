// Weights a level of the glow, and adds the wider levels to it.

import package::lib::grid::thread_index;
import package::render::glow::enlarged;
import package::render::pixels::{from_halves, pixel_of, to_halves};

struct Params {
    coarse_size: vec2u,
    size: vec2u,
    weight: f32,
    coarse_weight: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(2) var<storage, read_write> fine: array<vec2u>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    let pixel = pixel_of(i, params.size);
    if all(pixel < params.size) {
        let wider = params.coarse_weight * enlarged(pixel, params.coarse_size);
        fine[i] = to_halves(params.weight * from_halves(fine[i]).rgb + wider);
    }
}
