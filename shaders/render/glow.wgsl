// Reading a level of the glow at twice its size.

import package::render::pixels::{from_halves, nearest_index};

@group(0) @binding(1) var<storage, read> coarse: array<vec2u>;

fn enlarged(pixel: vec2u, coarse_size: vec2u) -> vec3f {
    let near = vec2i(pixel / 2u);
    let far = near + vec2i(pixel % 2u) * 2 - 1;
    let beside = from_halves(coarse[nearest_index(vec2i(near.x, far.y), coarse_size)])
        + from_halves(coarse[nearest_index(vec2i(far.x, near.y), coarse_size)]);
    let sum = 9.0 * from_halves(coarse[nearest_index(near, coarse_size)]) + 3.0 * beside
        + from_halves(coarse[nearest_index(far, coarse_size)]);
    return sum.rgb / 16.0;
}
