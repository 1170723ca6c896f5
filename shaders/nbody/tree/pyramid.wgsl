// One level of the pyramid of moments: each entry merges a few of the level below, which ends where this one starts.
// Any run of leaves is then a few entries, so no node has to wait for its children.

import package::lib::grid::thread_index;
import package::nbody::tree::moments::{Moments, merge};
import package::nbody::tree::node::PYRAMID_RATIO;

struct Params {
    below: u32,
    below_count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> pyramid: array<Moments>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= params.below_count / PYRAMID_RATIO {
        return;
    }
    var moments: Moments;
    for (var k = 0u; k < PYRAMID_RATIO; k++) {
        moments = merge(moments, pyramid[params.below + i * PYRAMID_RATIO + k]);
    }
    pyramid[params.below + params.below_count + i] = moments;
}
