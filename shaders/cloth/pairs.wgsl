// Lists, for each vertex, the vertices of its own and other cloths that it may touch in this round.

import package::lib::grid::thread_index;
import package::lib::spatial_hash::{cell_key, cell_of, cell_start, hashed_items, is_in_cell};
import package::cloth::state::{BLOCK, Cloth, ClothPoint, Roster, Knot, MOST_PAIRS, PAIR_BITS};

// Vertices that are close at rest only meet when they are this much closer still.
const SQUEEZE = 0.8;

struct Params {
    // The vertices that collide with cloth, and the distance between one's pairs in the list.
    count: u32,
    stride: u32,
    cell_size: f32,
    key_mask: u32,
    duration: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> knots: array<Knot>;
@group(0) @binding(2) var<storage, read> points: array<ClothPoint>;
@group(0) @binding(3) var<storage, read_write> cloths: array<Cloth>;
@group(0) @binding(4) var<storage, read_write> rosters: array<Roster>;
@group(0) @binding(5) var<storage, read_write> pairs: array<u32>;

// The gap that each kept pair may have at the end of the round.
var<private> kept_gaps: array<f32, MOST_PAIRS>;
var<private> kept_count: u32;

fn keep_pair(i: u32, pair: u32, gap: f32) {
    var slot = kept_count;
    if slot == MOST_PAIRS {
        slot = 0u;
        for (var k = 1u; k < MOST_PAIRS; k++) {
            slot = select(slot, k, kept_gaps[k] > kept_gaps[slot]);
        }
        if gap >= kept_gaps[slot] {
            return;
        }
    } else {
        kept_count++;
    }
    pairs[i + slot * params.stride] = pair;
    kept_gaps[slot] = gap;
}

fn knot_of(i: u32, cloth: u32) -> Knot {
    return knots[cloths[cloth].first_knot + i - cloths[cloth].first_vertex];
}

fn consider(i: u32, own: ClothPoint, own_knot: Knot, j: u32) {
    let other = points[j];
    var apart = own.position - other.position;
    if other.cloth != own.cloth {
        apart += cloths[own.cloth].origin - cloths[other.cloth].origin;
        if (cloths[own.cloth].group & cloths[other.cloth].partners) == 0u || (cloths[other.cloth].group & cloths[own.cloth].partners) == 0u {
            return;
        }
    }
    let span = length(apart);
    if span >= params.cell_size || other.mass == 0.0 || j == i {
        return;
    }
    let knot = knot_of(j, other.cloth);
    var touching = own_knot.radius + knot.radius;
    if other.cloth == own.cloth {
        touching = min(touching, SQUEEZE * distance(own_knot.rest, knot.rest));
    }
    let gap = length(apart + (own.velocity - other.velocity) * closest_time(apart, own.velocity - other.velocity)) - touching;
    if gap >= 0.25 * touching || knot.radius == 0.0 {
        return;
    }
    // A pair that starts deep in one another parts gently.
    let size = min(cloths[own.cloth].size, cloths[other.cloth].size);
    let kept = min(touching, span + 0.1 * touching + 0.1 * size * params.duration);
    keep_pair(i, (j << PAIR_BITS) | u32(kept / params.cell_size * f32(1u << PAIR_BITS)), gap);
    if cloths[other.cloth].is_idle == 1u && length(own.velocity) > cloths[other.cloth].sleep_speed {
        cloths[other.cloth].is_stirred = 1u;
    }
}

fn closest_time(apart: vec3f, velocity: vec3f) -> f32 {
    return clamp(-dot(apart, velocity) / max(dot(velocity, velocity), 1e-30), 0.0, params.duration);
}

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if thread_index(id) >= params.count {
        return;
    }
    // In the hash's order, neighbouring threads search the same cells.
    let i = hashed_items[thread_index(id)];
    let point = points[i];
    if point.mass == 0.0 || cloths[point.cloth].is_idle == 1u {
        return;
    }
    let knot = knot_of(i, point.cloth);
    let home = cell_of(cloths[point.cloth].origin - cloths[points[0].cloth].origin + point.position, params.cell_size);
    kept_count = 0u;
    for (var near = 0; near < select(0, 27, knot.radius > 0.0); near++) {
        let key = cell_key(home + vec3i(near % 3, near / 3 % 3, near / 9) - 1, params.key_mask);
        for (var entry = cell_start(key); is_in_cell(entry, key, params.count); entry++) {
            consider(i, point, knot, hashed_items[entry]);
        }
    }
    rosters[i].pair_count = kept_count;
}
