// A vertex as the search for pairs sees it. Beads lie in the hash's order, so that those of a cell are together.

import package::cloth::lanes::{BEAD, lanes};

struct Bead {
    // As `cloth/crowd.wgsl` places it.
    position: vec3f,
    // Zero if it meets nothing.
    radius: f32,
    velocity: vec3f,
    give: f32,
    rest: vec3f,
    cloth: u32,
}

// `count` is the length of a lane.
fn store_bead(entry: u32, count: u32, bead: Bead) {
    lanes[BEAD * count + entry] = vec4f(bead.position, bead.radius);
    lanes[(BEAD + 1u) * count + entry] = vec4f(bead.velocity, bead.give);
    lanes[(BEAD + 2u) * count + entry] = vec4f(bead.rest, f32(bead.cloth));
}

fn load_bead(entry: u32, count: u32) -> Bead {
    let position = lanes[BEAD * count + entry];
    let velocity = lanes[(BEAD + 1u) * count + entry];
    let rest = lanes[(BEAD + 2u) * count + entry];
    return Bead(position.xyz, position.w, velocity.xyz, velocity.w, rest.xyz, u32(rest.w));
}
