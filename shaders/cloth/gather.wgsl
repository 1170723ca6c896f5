// Opens a stage: sums the slow forces on each vertex.

import package::lib::grid::thread_index;
import package::cloth::state::{BLOCK, Cloth, ClothPoint, Corner, Drive};
import package::cloth::probe::{Probe, probe_of};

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
@group(0) @binding(5) var<storage, read_write> drives: array<Drive>;
@group(0) @binding(6) var<storage, read_write> probes: array<Probe>;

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
    if point.mass == 0.0 || cloths[point.cloth].is_idle == 1u {
        return;
    }
    let first_corner = drives[i].first_corner;
    let corner_count = drives[i].corner_count;
    var total = vec4f();
    for (var k = 0u; k < corner_count; k++) {
        total += forces[3u * cloths[point.cloth].first_triangle + corners[first_corner + k * BLOCK].slot];
    }
    total /= point.mass;
    let damping = cloths[point.cloth].damping;
    drives[i].surface = total.xyz;
    drives[i].outer = params.gravity + spared(point) + total.w * point.velocity + damping * cloths[point.cloth].frame_velocity;
    drives[i].resistance = total.w + damping;
    if i < params.probed {
        drives[i].moved = vec3f();
        probes[i] = probe_of(point, params.lead, drives[i].pair_count);
    }
}
