// Turns the solids, the particles' light and its glow into the finished sRGB picture.

import package::lib::grid::thread_index;
import package::render::glow::enlarged;
import package::render::pixels::{LIGHT_UNIT, dither, from_halves, pixel_of, to_srgb};

struct Params {
    background: vec3f,
    has_solids: u32,
    size: vec2u,
    coarse_size: vec2u,
    has_light: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(2) var<storage, read> light: array<u32>;
@group(0) @binding(3) var<storage, read> solids: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> picture: array<u32>;

// Starlight spans many decades. Compressing its strongest channel keeps its hue, and only the brightest turns white.
fn compress_light(color: vec3f) -> vec3f {
    let strongest = max(color.r, max(color.g, color.b));
    let whiteness = strongest / (strongest + 5.0);
    return mix(color, vec3f(strongest), whiteness) / (0.7 + strongest);
}

// Lit surfaces keep their colours up to a knee, and roll off above it.
fn compress_surface(color: vec3f) -> vec3f {
    const KNEE = 0.7;
    let excess = max(color - KNEE, vec3f(0.0));
    return color - excess + (1.0 - KNEE) * excess / (excess + 1.0 - KNEE);
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    let pixel = pixel_of(i, params.size);
    if any(pixel >= params.size) {
        return;
    }
    var color = params.background;
    if params.has_solids == 1u {
        let from_centre = (vec2f(pixel) + 0.5) / vec2f(params.size) - 0.5;
        color = compress_surface(from_halves(solids[i]).rgb) * (1.0 - 0.7 * dot(from_centre, from_centre));
    }
    if params.has_light == 1u {
        let sharp = vec3f(vec3u(light[3u * i], light[3u * i + 1u], light[3u * i + 2u])) / LIGHT_UNIT;
        color += (1.0 - color) * compress_light(0.6 * sharp + enlarged(pixel, params.coarse_size));
    }
    // Dithering hides the bands of a dark glow.
    let bytes = vec3u(min(to_srgb(saturate(color)) * 255.0 + dither(i), vec3f(255.0)));
    picture[i] = bytes.r | (bytes.g << 8u) | (bytes.b << 16u) | 0xff000000u;
}
