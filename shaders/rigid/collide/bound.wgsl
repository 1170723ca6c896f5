// Boxes round all that each collider may reach in this step. A box's tag is how far its collider may move.

import package::broad_phase::cells::Aabb;
import package::lib::grid::thread_index;
import package::rigid::body::{Collider, MOVABLE, Pose, Velocity};
import package::rigid::contact::SKIN;
import package::shapes::extent::shape_extent;
import package::shapes::shape::NO_SHAPE;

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
    let pose = poses[collider.body];
    let velocity = velocities[collider.body];
    // A body that has left f32's range would meet every other.
    let is_lost = any((bitcast<vec3u>(pose.position) & vec3u(0x7fffffffu)) > vec3u(0x60000000u));
    if collider.shape.kind == NO_SHAPE || is_lost {
        boxes[i] = Aabb(vec3f(1.0), 0u, vec3f(), 0u);
        return;
    }
    let travel = velocity.linear * params.dt;
    var margin = min(length(velocity.angular) * params.dt, 2.0) * collider.swing;
    if (collider.flags & MOVABLE) != 0u {
        margin += SKIN * collider.shape.reach + length(params.gravity) * params.dt * params.dt;
    }
    let extent = shape_extent(collider.shape, pose.position, pose.rotation);
    let low = extent.low + min(travel, vec3f()) - margin;
    let high = extent.high + max(travel, vec3f()) + margin;
    boxes[i] = Aabb(low, 0u, high, bitcast<u32>(length(travel) + margin));
}
