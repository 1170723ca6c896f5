// Finds the listed boxes that meet a box or hold a point. They come in no fixed order, so nothing may depend on it.
//
//     var search = search_partners(i);
//     while next_overlap(&search) { /* boxes i and search.found overlap */ }

import package::broad_phase::cells::{
    Aabb, LARGEST, LEVELS, LEVELS_IN_USE, LIST_MASK, cell_at, cell_of, level_of, list_of,
};

@group(0) @binding(12) var<storage, read> boxes: array<Aabb>;
@group(0) @binding(13) var<storage, read> cells: array<u32>;

struct Search {
    found: u32,
    low: vec3f,
    high: vec3f,
    // On this level, only boxes before `own` count.
    own_level: u32,
    own: u32,
    levels_left: u32,
    level: u32,
    first_cell: vec3i,
    last_cell: vec3i,
    cell: vec3i,
    next: u32,
}

// Over all boxes, each overlapping pair is found once, from one of its two boxes.
fn search_partners(own: u32) -> Search {
    let bounds = boxes[own];
    var search = search_point(bounds.low);
    search.high = bounds.high;
    search.own = own;
    search.own_level = level_of(bounds);
    search.levels_left &= select(0u, 0xffffffffu << search.own_level, bounds.low.x <= bounds.high.x);
    return search;
}

fn search_point(point: vec3f) -> Search {
    var search = Search();
    search.low = point;
    search.high = point;
    search.own_level = LEVELS;
    search.levels_left = cells[LEVELS_IN_USE];
    return search;
}

fn next_overlap(search: ptr<function, Search>) -> bool {
    while (*search).next != 0u || next_list(search) {
        if (*search).next == 0u {
            continue;
        }
        let index = (*search).next - 1u;
        let other = boxes[index];
        let level = (*search).level;
        (*search).next = other.next;
        let meets = all(other.low <= (*search).high) && all((*search).low <= other.high);
        // Cells may share a list, so a box only counts under its own.
        if meets && (level != (*search).own_level || index < (*search).own)
            && level_of(other) == level && all(cell_of(other, level) == (*search).cell) {
            (*search).found = index;
            return true;
        }
    }
    return false;
}

fn next_list(search: ptr<function, Search>) -> bool {
    let cell = (*search).cell;
    let first = (*search).first_cell;
    let last = (*search).last_cell;
    if cell.x < last.x {
        (*search).cell.x++;
    } else if cell.y < last.y {
        (*search).cell = vec3i(first.x, cell.y + 1, cell.z);
    } else if cell.z < last.z {
        (*search).cell = vec3i(first.xy, cell.z + 1);
    } else if (*search).levels_left != 0u {
        let level = firstTrailingBit((*search).levels_left);
        let reach = bitcast<f32>(cells[LARGEST + level]) * 1.001;
        (*search).levels_left &= (*search).levels_left - 1u;
        (*search).level = level;
        (*search).cell = cell_at((*search).low - reach, level);
        (*search).first_cell = (*search).cell;
        // The bound only matters to a box that is not finite.
        (*search).last_cell = min(cell_at((*search).high + reach, level), (*search).cell + 3);
    } else {
        return false;
    }
    (*search).next = cells[list_of((*search).cell, (*search).level, cells[LIST_MASK])];
    return true;
}
