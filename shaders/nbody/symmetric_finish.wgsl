// Rounds the exact sums to f32, and clears them for the next step.

import package::lib::grid::thread_index;
import package::nbody::exact::{FRACTION_BITS, LIMBS, limb_index};
import package::nbody::pair::POTENTIAL;

struct Params {
    count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> limbs: array<i32>;
@group(0) @binding(2) var<storage, read_write> pulls: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let body = thread_index(id);
    if body >= params.count {
        return;
    }
    var sum = vec4f();
    for (var component = 0u; component < select(3u, 4u, POTENTIAL); component++) {
        for (var limb = 0u; limb < LIMBS; limb++) {
            let at = limb_index(body, params.count, component, limb);
            sum[component] += f32(limbs[at]) * ldexp(1.0f, i32(32u * limb) - i32(FRACTION_BITS));
            limbs[at] = 0;
        }
    }
    pulls[body] = sum;
}
