// Lists each box under its cell.

import package::broad_phase::cells::{
    Aabb, LARGEST, LEVELS, LEVELS_IN_USE, cell_of, largest_component, level_of, list_of,
};
import package::lib::grid::thread_index;

struct Params {
    count: u32,
    lists: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> boxes: array<Aabb>;
@group(0) @binding(2) var<storage, read_write> cells: array<atomic<u32>>;

// Positive floats order as their bits do.
var<workgroup> largest: array<atomic<u32>, LEVELS>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = thread_index(id);
    if i < params.count && boxes[i].low.x <= boxes[i].high.x {
        let bounds = boxes[i];
        let level = level_of(bounds);
        boxes[i].next = atomicExchange(&cells[list_of(cell_of(bounds, level), level, params.lists - 1u)], i + 1u);
        atomicMax(&largest[level], bitcast<u32>(max(largest_component(bounds.high - bounds.low) / 2.0, 1e-30)));
    }
    workgroupBarrier();
    if lane < LEVELS && atomicLoad(&largest[lane]) != 0u {
        atomicMax(&cells[LARGEST + lane], atomicLoad(&largest[lane]));
        atomicOr(&cells[LEVELS_IN_USE], 1u << lane);
    }
}
