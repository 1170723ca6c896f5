// Boxes round all that each collider may reach in this step.

import package::broad_phase::cells::Aabb;
import package::lib::grid::thread_index;
import package::rigid::body::{Collider, MOVABLE, Pose, Velocity, WATCHED};
import package::shapes::extent::shape_extent;
import package::shapes::shape::{NO_SHAPE, Shape};

// Surfaces nearer than this share of the smaller shape's thickness have a contact even at rest.
const SKIN = 0.02;

struct Params {
    gravity: vec3f,
    dt: f32,
    count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> colliders: array<Collider>;
@group(0) @binding(2) var<storage, read> poses: array<Pose>;
@group(0) @binding(3) var<storage, read> velocities: array<Velocity>;
@group(0) @binding(4) var<storage, read_write> boxes: array<Aabb>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= params.count {
        return;
    }
    let collider = colliders[i];
    if collider.shape.kind == NO_SHAPE {
        boxes[i] = Aabb(vec3f(1.0), 0u, vec3f(), 0u);
        return;
    }
    let pose = poses[collider.body];
    let extent = shape_extent(collider.shape, pose.position, pose.rotation);
    boxes[i] = Aabb(extent.low, 0u, extent.high, collider.flags & (MOVABLE | WATCHED));
}
