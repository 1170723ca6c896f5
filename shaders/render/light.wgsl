// Adding the particles' light to the picture. Atomics in a compute pass outrun blending when sprites are tiny.

import package::render::pixels::{LIGHT_UNIT, from_halves, from_srgb, index_of};

struct Lens {
    // From the particles' frame to (x w, y w, 0, w): x and y in pixels, and w in distances to the camera's target.
    to_pixels: mat4x4f,
    size: vec2u,
    // How far the picture lies from the previous step to the current one.
    blend: f32,
    // Pixels for each unit of length, at the target.
    magnification: f32,
    has_solids: u32,
    // The trails' newest sample, and how many have fallen due since the last picture.
    trail_head: u32,
    trail_due: u32,
}

// Nearer than this, things are behind the camera.
const NEAREST = 0.002f;
// A look's fourth byte is the logarithm of its luminosity, in these steps from the faintest.
const FAINTEST_OCTAVE = -10f;
const STEPS_PER_OCTAVE = 16f;

@group(0) @binding(0) var<uniform> lens: Lens;
// Red, green and blue for each pixel.
@group(0) @binding(1) var<storage, read_write> light: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> solids: array<vec2u>;

// Pixel coordinates, and the depth.
fn to_screen(position: vec3f) -> vec3f {
    let seen = lens.to_pixels * vec4f(position, 1.0);
    return vec3f(seen.xy / max(seen.w, NEAREST), seen.w);
}

// Linear colour, and luminosity.
fn unpack_look(look: u32) -> vec4f {
    let bytes = vec4f((vec4u(look) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
    return vec4f(from_srgb(bytes.rgb / 255.0), exp2(bytes.a / STEPS_PER_OCTAVE + FAINTEST_OCTAVE));
}

// Spreads `flux` over a soft disc. `rounding`, from 0 to 1, keeps very faint light from rounding to nothing.
fn add_disc(centre: vec3f, radius: f32, flux: vec3f, rounding: f32) {
    let first = vec2u(max(ceil(centre.xy - radius - 0.5), vec2f(0.0)));
    let end = vec2u(clamp(floor(centre.xy + radius + 0.5), vec2f(0.0), vec2f(lens.size)));
    let peak = flux * (LIGHT_UNIT * 3.0 / (3.14159265 * radius * radius));
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            let offset = (vec2f(vec2u(x, y)) + 0.5 - centre.xy) / radius;
            let fall = 1.0 - dot(offset, offset);
            let index = index_of(vec2u(x, y), lens.size);
            if fall <= 0.0 || (lens.has_solids == 1u && from_halves(solids[index]).a * centre.z > 1.005) {
                continue;
            }
            let amount = vec3u(peak * (fall * fall) + rounding);
            for (var channel = 0u; channel < 3u; channel++) {
                if amount[channel] > 0u {
                    atomicAdd(&light[3u * index + channel], amount[channel]);
                }
            }
        }
    }
}

fn is_on_screen(point: vec3f, margin: f32) -> bool {
    return point.z > NEAREST && all(point.xy > vec2f(-margin)) && all(point.xy < vec2f(lens.size) + margin);
}
