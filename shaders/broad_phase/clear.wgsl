// Empties the grids. A clear command would split the pass.

import package::broad_phase::cells::{LIST_MASK, LISTS};
import package::lib::grid::thread_index;

struct Params {
    lists: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let word = thread_index(id);
    if word < LISTS + params.lists {
        cells[word] = select(0u, params.lists - 1u, word == LIST_MASK);
    }
}
