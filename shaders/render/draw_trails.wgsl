// Draws one segment of a trail in each thread, fading with age.

import package::lib::grid::thread_index;
import package::render::light::{NEAREST, add_disc, lens, to_screen, unpack_look};
import package::render::pixels::dither;
import package::render::trail::{TRAIL_SAMPLES, trail_slot};

struct Params {
    first: u32,
    count: u32,
    radius: f32,
    brightness: f32,
}

const MOST_DABS = 256.0;

@group(0) @binding(3) var<uniform> params: Params;
@group(0) @binding(4) var<storage, read> trails: array<vec4f>;
@group(0) @binding(5) var<storage, read> looks: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let body = thread_index(id) / TRAIL_SAMPLES;
    let age = thread_index(id) % TRAIL_SAMPLES;
    if body >= params.count || age == TRAIL_SAMPLES - 1u {
        return;
    }
    let start = to_screen(trails[trail_slot(body, lens.trail_head, age)].xyz);
    let end = to_screen(trails[trail_slot(body, lens.trail_head, age + 1u)].xyz);
    let span = distance(start.xy, end.xy);
    if !(min(start.z, end.z) > NEAREST && span < f32(lens.size.x + lens.size.y)) {
        return;
    }
    let youth = 1.0 - f32(age) / f32(TRAIL_SAMPLES);
    let dabs = min(ceil(2.0 * span / params.radius), MOST_DABS);
    let color = unpack_look(looks[params.first + body]).rgb * (params.brightness * youth * youth * params.radius);
    for (var dab = 0.5; dab < dabs; dab += 1.0) {
        add_disc(mix(start, end, dab / dabs), params.radius, color * (span / dabs), dither(thread_index(id)));
    }
}
