// One substep of the cloths that are too large for a workgroup, or that collide with cloth.

import package::lib::grid::thread_index;
import package::cloth::state::{BLOCK, ClothPair, MOST_CONTACTS, NOTHING};
import package::cloth::membrane::{CORNER_BATCH, membrane_force};
import package::cloth::advance::{LEAD, accelerate, cloths, contacts, corners, cuts, drives, points, restrain, touch};
import package::cloth::probe::{Probe, probe_of};

struct Params {
    count: u32,
    // Where the probes are read and written: one of these is zero, and the other `count`.
    source: u32,
    sink: u32,
    // 1 if this ends a stage.
    is_last: u32,
    // Since the start of the round.
    time: f32,
    dt: f32,
}

// The shares of an overlap and of a relative velocity that pairs undo in a substep: what the threads leave stable.
const PAIR_STIFFNESS = 0.3;
const PAIR_DAMPING = 0.4;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(7) var<storage, read_write> probes: array<Probe>;
@group(0) @binding(8) var<storage, read> pairs: array<ClothPair>;

// The change of velocity by other vertices, and in w how many touch. Each of a pair finds the same impulse.
fn jostle(i: u32, own: Probe) -> vec4f {
    let cloth = own.tag >> 4u;
    var total = vec4f();
    for (var k = 0u; k < drives[i].pair_count; k++) {
        let pair = pairs[i + k * params.count];
        let other = probes[params.source + pair.other];
        let other_cloth = other.tag >> 4u;
        var apart = own.position - other.position;
        if other_cloth != cloth {
            apart += cloths[cloth].origin - cloths[other_cloth].origin;
        }
        let span = length(apart);
        if span < pair.distance && span > 0.0 {
            let normal = apart / span;
            let relative = own.velocity - other.velocity;
            let parting = dot(normal, relative);
            let push = max(0.0, PAIR_STIFFNESS * (pair.distance - span) / params.dt - PAIR_DAMPING * parting);
            let slip = relative - normal * parting;
            let friction = sqrt(cloths[cloth].friction * cloths[other_cloth].friction);
            let change = normal * push - slip * min(PAIR_DAMPING, friction * push / max(length(slip), 1e-18));
            let crowd = f32(max(2u, max(own.tag & 15u, other.tag & 15u)));
            total += vec4f(change * (other.mass / ((own.mass + other.mass) * crowd)), 1.0);
        }
    }
    return total;
}

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= params.count {
        return;
    }
    var point = points[i];
    let own = probes[params.source + i];
    let first_corner = drives[i].first_corner;
    let corner_count = drives[i].corner_count;
    let restraints = drives[i].restraints;
    var moved = drives[i].moved;
    var eased = drives[i].eased;
    let first = params.source + cloths[point.cloth].first_vertex;
    let weave = cloths[point.cloth].weave;
    if point.mass == 0.0 || cloths[point.cloth].is_idle == 1u {
        return;
    }

    var force = vec3f();
    for (var batch = 0u; batch < corner_count; batch += CORNER_BATCH) {
        for (var k = 0u; k < CORNER_BATCH; k++) {
            let corner = corners[first_corner + (batch + k) * BLOCK];
            let to_next = probes[first + corner.next].position - own.position;
            force += membrane_force(cuts[corner.cut], weave, to_next, probes[first + corner.last].position - own.position);
        }
    }
    let start = point.position;
    let jostled = jostle(i, own);
    let elastic = force / point.mass + drives[i].surface;
    point.position += moved;
    point.velocity = accelerate(own.velocity, elastic, &eased, drives[i].outer, drives[i].resistance, params.dt);
    point.velocity = restrain(i, restraints, point.position, point.velocity + jostled.xyz, params.time, params.dt);
    for (var k = 0u; k < drives[i].contact_count; k++) {
        let slot = i * MOST_CONTACTS + k;
        var spread = vec3f();
        if contacts[slot].corner != NOTHING {
            let corner = corners[contacts[slot].corner];
            spread = contacts[slot].weights.x * (probes[first + corner.next].position - own.position)
                + contacts[slot].weights.y * (probes[first + corner.last].position - own.position);
        }
        point.velocity = touch(slot, point, spread, params.time, params.dt);
    }

    moved += point.velocity * params.dt;
    point.position = start + moved;
    probes[params.sink + i] = probe_of(point, LEAD * params.dt, u32(jostled.w));
    drives[i].moved = moved;
    drives[i].eased = eased;
    if params.is_last == 1u {
        points[i] = point;
    }
}
