// Opens a stage: sums the slow forces on each vertex.

import package::lib::grid::thread_index;
import package::cloth::state::{BLOCK, Cloth, ClothPoint, Corner, Roster, USUAL_CORNERS};
import package::cloth::lanes::{EASED, MOVED, PROBE, PROBE_VELOCITY, SLOW, SURFACE, lanes, tag_of};

struct Params {
    gravity: vec3f,
    count: u32,
    // The vertices before this one need probes, which are found `lead` ahead.
    probed: u32,
    lead: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> cloths: array<Cloth>;
@group(0) @binding(2) var<storage, read> corners: array<Corner>;
@group(0) @binding(3) var<storage, read> points: array<ClothPoint>;
@group(0) @binding(4) var<storage, read> forces: array<vec4f>;
@group(0) @binding(5) var<storage, read> rosters: array<Roster>;

// Cancels the share of a moving frame's fictitious forces that the cloth is not to feel.
fn spared(point: ClothPoint) -> vec3f {
    let cloth = &cloths[point.cloth];
    let arm = point.position - (*cloth).frame_centre;
    let spin = (*cloth).frame_spin;
    let swirl = cross(spin, arm);
    let within = point.velocity - (*cloth).frame_velocity - swirl;
    let turning = cross((*cloth).frame_spin_up, arm) + cross(spin, swirl + 2.0 * within);
    return (1.0 - (*cloth).linear_inertia) * (*cloth).frame_acceleration + (1.0 - (*cloth).angular_inertia) * turning;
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
    let first = 3u * cloths[point.cloth].first_triangle;
    if point.mass == 0.0 || cloths[point.cloth].is_idle == 1u {
        return;
    }
    var total = vec4f();
    for (var k = 0u; k < USUAL_CORNERS; k++) {
        total += forces[first + corners[roster.first_corner + k * BLOCK].slot] * f32(k < roster.corner_count);
    }
    for (var k = USUAL_CORNERS; k < roster.corner_count; k++) {
        total += forces[first + corners[roster.first_corner + k * BLOCK].slot];
    }
    total /= point.mass;
    let damping = cloths[point.cloth].damping;
    let resisted = total.w * point.velocity + damping * cloths[point.cloth].frame_velocity;
    lanes[SLOW * params.count + i] = vec4f(total.xyz + params.gravity + spared(point) + resisted, total.w + damping);
    lanes[SURFACE * params.count + i] = vec4f(total.xyz, 0.0);
    lanes[EASED * params.count + i] = eased - vec4f(total.xyz, 0.0);
    if i < params.probed {
        lanes[MOVED * params.count + i] = vec4f();
        lanes[PROBE * params.count + i] = vec4f(point.position + point.velocity * params.lead, point.mass);
        lanes[PROBE_VELOCITY * params.count + i] = vec4f(point.velocity, tag_of(point.cloth, roster.pair_count));
    }
}
