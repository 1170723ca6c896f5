// Draws a run of particles, each as a soft disc.

import package::lib::grid::thread_index;
import package::render::light::{add_disc, is_on_screen, lens, to_screen, unpack_look};
import package::render::pixels::dither;

struct Params {
    first: u32,
    count: u32,
    // In pixels, for a particle of luminosity 1 at the camera's target.
    radius: f32,
    // The area, in the particles' units, that such a particle could light to white.
    area: f32,
    // Its greatest mean brightness, however near it comes.
    peak: f32,
    // The speed in the middle of the colour ramp, or 0 to keep the sets' colours.
    middle_speed: f32,
}

// A smaller disc would flicker as it crossed pixels.
const SMALLEST_RADIUS = 1.15;
const LARGEST_RADIUS = 40.0;
// The power of its luminosity by which a disc grows.
const GROWTH = 0.3f;

@group(0) @binding(3) var<uniform> params: Params;
@group(0) @binding(4) var<storage, read> previous: array<vec4f>;
@group(0) @binding(5) var<storage, read> positions: array<vec4f>;
@group(0) @binding(6) var<storage, read> velocities: array<vec4f>;
@group(0) @binding(7) var<storage, read> looks: array<u32>;

fn speed_color(speed: f32) -> vec3f {
    let cubed = speed * speed * speed;
    let fast = cubed / (1.0 + cubed);
    let warm = mix(vec3f(1.0, 0.07, 0.04), vec3f(1.0, 0.55, 0.2), saturate(2.0 * fast));
    return mix(warm, vec3f(0.12, 0.45, 1.0), smoothstep(0.45, 0.85, fast));
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if thread_index(id) >= params.count {
        return;
    }
    let i = params.first + thread_index(id);
    let centre = to_screen(mix(previous[i].xyz, positions[i].xyz, lens.blend));
    if !is_on_screen(centre, LARGEST_RADIUS) {
        return;
    }
    let look = unpack_look(looks[i]);
    var color = look.rgb;
    if params.middle_speed > 0.0 {
        color = speed_color(length(velocities[i].xyz) / params.middle_speed);
    }
    let perspective = clamp(1.0 / centre.z, 0.5, 2.0);
    let radius = clamp(params.radius * pow(look.a, GROWTH) * perspective, SMALLEST_RADIUS, LARGEST_RADIUS);
    // The inverse square keeps a cloud's surface brightness the same from any distance.
    let scale = lens.magnification / centre.z;
    let flux = min(params.area * look.a * scale * scale, params.peak * min(look.a * 16.0, 1.0) * radius * radius);
    add_disc(centre, radius, color * flux, dither(i));
}
