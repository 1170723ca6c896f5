// Opens a stage: sums the slow forces on each vertex.

import package::lib::grid::thread_index;
import package::cloth::state::{BLOCK, Cloth, ClothPoint, NOTHING, Roster};
import package::cloth::lanes::{
    EASED, FIRST_EASED, FIRST_POSITION, FIRST_VELOCITY, MOVED, PROBE, PROBE_VELOCITY, SLOW, SURFACE, lanes, tag_of
};
import package::cloth::spokes::{USUAL_SPOKES, spoke_corner};

struct Params {
    gravity: vec3f,
    count: u32,
    // The vertices before this one need probes, which are found `lead` ahead.
    probed: u32,
    lead: f32,
    // From there to this one, they are in cloths of several tiles.
    large: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> cloths: array<Cloth>;
@group(0) @binding(3) var<storage, read> points: array<ClothPoint>;
@group(0) @binding(4) var<storage, read> forces: array<vec4f>;
@group(0) @binding(5) var<storage, read> rosters: array<Roster>;

fn swirl_at(point: ClothPoint) -> vec3f {
    return cross(cloths[point.cloth].frame_spin, point.position - cloths[point.cloth].frame_centre);
}

// Cancels the share of a moving frame's fictitious forces that the cloth is not to feel.
fn spared(point: ClothPoint) -> vec3f {
    let cloth = &cloths[point.cloth];
    let arm = point.position - (*cloth).frame_centre;
    let spin = (*cloth).frame_spin;
    let swirl = swirl_at(point);
    let within = point.velocity - (*cloth).frame_velocity - swirl;
    let turning = cross((*cloth).frame_spin_up, arm) + cross(spin, swirl + 2.0 * within);
    return (1.0 - (*cloth).linear_inertia) * (*cloth).frame_acceleration + (1.0 - (*cloth).angular_inertia) * turning;
}

// The slow force by the triangle before a spoke.
fn force_at(cloth: u32, roster: Roster, spoke: u32) -> vec4f {
    let corner = spoke_corner(roster.first_spoke, spoke);
    return forces[3u * cloths[cloth].first_triangle + select(corner, 0u, corner == NOTHING)] * f32(corner != NOTHING);
}

fn set_probe(i: u32, side: u32, point: ClothPoint, touching: u32) {
    lanes[(PROBE + side) * params.count + i] = vec4f(point.position + point.velocity * params.lead, point.mass);
    lanes[(PROBE_VELOCITY + side) * params.count + i] = vec4f(point.velocity, tag_of(point.cloth, touching));
}

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= params.count {
        return;
    }
    let point = points[i];
    let roster = rosters[i];
    let eased = lanes[EASED * params.count + i] + lanes[SURFACE * params.count + i];
    if point.mass == 0.0 || cloths[point.cloth].is_idle == 1u {
        // Other cloth may lie on one that sleeps.
        for (var side = 0u; side < select(0u, 2u, i < params.probed); side++) {
            set_probe(i, side, ClothPoint(point.position, point.mass, vec3f(), point.cloth), 0u);
        }
        return;
    }
    var total = force_at(point.cloth, roster, 1u) + force_at(point.cloth, roster, 2u) + force_at(point.cloth, roster, 3u)
        + force_at(point.cloth, roster, 4u) + force_at(point.cloth, roster, 5u) + force_at(point.cloth, roster, 6u);
    for (var k = USUAL_SPOKES; k < roster.spoke_count; k++) {
        total += force_at(point.cloth, roster, k);
    }
    total /= point.mass;
    let damping = cloths[point.cloth].damping;
    let resisted = total.w * point.velocity + damping * (cloths[point.cloth].frame_velocity + swirl_at(point));
    lanes[SLOW * params.count + i] = vec4f(total.xyz + params.gravity + spared(point) + resisted, total.w + damping);
    lanes[SURFACE * params.count + i] = vec4f(total.xyz, 0.0);
    let is_copied = i >= params.probed && i < params.large;
    lanes[select(EASED, FIRST_EASED, is_copied) * params.count + i] = eased - vec4f(total.xyz, 0.0);
    if is_copied {
        lanes[FIRST_POSITION * params.count + i] = vec4f(point.position, point.mass);
        lanes[FIRST_VELOCITY * params.count + i] = vec4f(point.velocity, 0.0);
    } else if i < params.probed {
        lanes[MOVED * params.count + i] = vec4f();
        set_probe(i, 0u, point, roster.pair_count);
    }
}
