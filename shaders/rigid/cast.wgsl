// The first collider on each ray. A workgroup takes one ray, and tries every collider's bounding ball.

import package::lib::quaternion::{rotate, unrotate};
import package::rigid::body::{Collider, HIDDEN, Pose};
import package::shapes::ray::cast_on_shape;
import package::shapes::shape::{NO_SHAPE, PLANE};

const THREADS = 256u;

struct Beam {
    origin: vec3f,
    length: f32,
    direction: vec3f,
    groups: u32,
}

// All zeros for a miss.
struct Strike {
    normal: vec3f,
    distance: f32,
    // In the body's axes, from its centre of mass.
    point: vec3f,
    body: u32,
    generation: u32,
}

struct Params {
    first_ray: u32,
    count: u32,
    // 1 if rays pass through what is not drawn.
    by_sight: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> rays: array<Beam>;
@group(0) @binding(2) var<storage, read> colliders: array<Collider>;
@group(0) @binding(3) var<storage, read> poses: array<Pose>;
@group(0) @binding(4) var<storage, read_write> strikes: array<Strike>;

// Complements, so that the least is the greatest and zero is none. Of equal distances, the lower collider wins.
var<workgroup> least_distance: atomic<u32>;
var<workgroup> least_collider: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let ray = rays[params.first_ray + id.x];
    var strike = Strike(vec3f(), ray.length, vec3f(), 0u, 0u);
    var struck = 0xffffffffu;
    for (var i = lane; i < params.count; i += THREADS) {
        let collider = colliders[i];
        let shape = collider.shape;
        let pose = poses[collider.body];
        let origin = unrotate(pose.rotation, ray.origin - pose.position);
        let direction = unrotate(pose.rotation, ray.direction);
        let is_near = shape.kind == PLANE || length(cross(shape.position - origin, direction)) <= 1.001 * shape.reach;
        let is_hidden = params.by_sight != 0u && (collider.flags & HIDDEN) != 0u;
        if shape.kind != NO_SHAPE && !is_hidden && (collider.group & ray.groups) != 0u && is_near {
            let entry = cast_on_shape(shape, origin, direction);
            if entry.distance < strike.distance {
                let point = origin + direction * entry.distance;
                let normal = rotate(pose.rotation, entry.normal);
                strike = Strike(normal, abs(entry.distance), point, collider.body, collider.generation);
                struck = i;
            }
        }
    }
    let rank = select(~bitcast<u32>(strike.distance), 0u, struck == 0xffffffffu);
    atomicMax(&least_distance, rank);
    workgroupBarrier();
    atomicMax(&least_collider, select(0u, ~struck, rank == atomicLoad(&least_distance)));
    workgroupBarrier();
    if rank != 0u && ~struck == atomicLoad(&least_collider) {
        strikes[params.first_ray + id.x] = strike;
    }
}
