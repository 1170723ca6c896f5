// The layout of the picture's buffers, and the colour arithmetic that they share.

// Light is summed in integers, so the order of the additions cannot change the picture. This many make white.
const LIGHT_UNIT = 4096.0;

// Rows are padded to a multiple of 256 bytes, which copies between buffers and textures need.
const ROW_ALIGNMENT = 64u;

fn row_length(size: vec2u) -> u32 {
    return (size.x + ROW_ALIGNMENT - 1u) / ROW_ALIGNMENT * ROW_ALIGNMENT;
}

fn index_of(pixel: vec2u, size: vec2u) -> u32 {
    return pixel.y * row_length(size) + pixel.x;
}

fn pixel_of(index: u32, size: vec2u) -> vec2u {
    return vec2u(index % row_length(size), index / row_length(size));
}

// Past the edge, the edge repeats.
fn nearest_index(pixel: vec2i, size: vec2u) -> u32 {
    return index_of(vec2u(clamp(pixel, vec2i(0), vec2i(size) - 1)), size);
}

fn from_halves(packed: vec2u) -> vec4f {
    return vec4f(unpack2x16float(packed.x), unpack2x16float(packed.y));
}

fn to_halves(color: vec3f) -> vec2u {
    let finite = min(color, vec3f(60000.0));
    return vec2u(pack2x16float(finite.rg), pack2x16float(vec2f(finite.b, 0.0)));
}

fn from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
}

fn to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color < vec3f(0.0031308));
}

// From 0 to 1, and evenly spread over consecutive integers.
fn dither(index: u32) -> f32 {
    let mixed = index * 0x9e3779b9u;
    return f32(((mixed ^ (mixed >> 15u)) * 0x85ebca6bu) >> 8u) / 16777216.0;
}
