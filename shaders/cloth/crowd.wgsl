// The frame in which the vertices that collide with cloth are searched.

import package::cloth::state::{Cloth, ClothPoint};

const SAMPLES = 8u;

@group(0) @binding(1) var<storage, read> cloths: array<Cloth>;
@group(0) @binding(3) var<storage, read> points: array<ClothPoint>;

// From the origin of a cloth that has stayed near the scene's, or one that falls for ever would cost all their precision.
fn place_in_crowd(point: ClothPoint, crowded: u32) -> vec3f {
    var origin = cloths[points[crowded - 1u].cloth].origin;
    for (var k = 0u; k < SAMPLES; k++) {
        let other = cloths[points[k * (crowded / SAMPLES)].cloth].origin;
        origin = select(origin, other, dot(other, other) < dot(origin, origin));
    }
    return cloths[point.cloth].origin - origin + point.position;
}
