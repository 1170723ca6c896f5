// Fills the samples that have fallen due, along the line from each trail's end to its body.

import package::lib::grid::thread_index;
import package::render::light::lens;
import package::render::trail::{TRAIL_SAMPLES, trail_slot};

struct Params {
    first: u32,
    count: u32,
}

@group(0) @binding(3) var<uniform> params: Params;
@group(0) @binding(4) var<storage, read> previous: array<vec4f>;
@group(0) @binding(5) var<storage, read> positions: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> trails: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let body = thread_index(id);
    if body >= params.count {
        return;
    }
    let now = mix(previous[params.first + body], positions[params.first + body], lens.blend);
    // A whole ring falls due when the trail starts afresh.
    let is_fresh = lens.trail_due == TRAIL_SAMPLES;
    let end = select(trails[trail_slot(body, lens.trail_head, lens.trail_due)], now, is_fresh);
    for (var age = 0u; age < lens.trail_due; age++) {
        trails[trail_slot(body, lens.trail_head, age)] = mix(now, end, f32(age) / f32(lens.trail_due));
    }
}
