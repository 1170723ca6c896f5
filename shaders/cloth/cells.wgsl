// Files the vertices that collide with cloth in the spatial hash.

import package::lib::grid::thread_index;
import package::lib::spatial_hash::{cell_key, cell_of};
import package::cloth::state::{BLOCK, is_sound};
import package::cloth::crowd::{place_in_crowd, points};

struct Params {
    count: u32,
    cell_size: f32,
    key_mask: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(2) var<storage, read_write> keys: array<u32>;
@group(0) @binding(4) var<storage, read_write> values: array<u32>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= params.count {
        return;
    }
    let point = points[i];
    let cell = cell_of(place_in_crowd(point, params.count), params.cell_size);
    // What meets nothing is spread thinly, to slow no search.
    keys[i] = select(i & params.key_mask, cell_key(cell, params.key_mask), point.mass > 0.0 && is_sound(point));
    values[i] = i;
}
