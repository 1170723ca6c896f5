// What a vertex shows to the others between substeps.

import package::cloth::state::ClothPoint;

struct Probe {
    position: vec3f,
    mass: f32,
    velocity: vec3f,
    // Sixteen times the cloth, plus the number of vertices that it touches.
    tag: u32,
}

fn probe_of(point: ClothPoint, lead: f32, touching: u32) -> Probe {
    return Probe(point.position + point.velocity * lead, point.mass, point.velocity, (point.cloth << 4u) | touching);
}
