// Lines up the vertices that collide with cloth in the hash's order.

import package::lib::grid::thread_index;
import package::lib::spatial_hash::hashed_items;
import package::cloth::state::{BLOCK, Knot, is_sound};
import package::cloth::crowd::{cloths, place_in_crowd, points};
import package::cloth::bead::{Bead, store_bead};

struct Params {
    // The vertices that collide with cloth, and all of them.
    crowded: u32,
    count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(2) var<storage, read> knots: array<Knot>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let entry = thread_index(id);
    if entry >= params.crowded {
        return;
    }
    let i = hashed_items[entry];
    let point = points[i];
    var bead = Bead();
    if point.mass > 0.0 && is_sound(point) {
        let cloth = &cloths[point.cloth];
        let knot = knots[(*cloth).first_knot + i - (*cloth).first_vertex];
        let velocity = select(point.velocity, vec3f(), (*cloth).is_idle == 1u);
        let position = place_in_crowd(point, params.crowded);
        bead = Bead(position, knot.radius, velocity, knot.give, knot.rest, point.cloth);
    }
    store_bead(entry, params.count, bead);
}
