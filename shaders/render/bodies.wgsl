// Instances of one model, placed straight from the simulation's poses.

import package::lib::quaternion::{compose, rotate, unrotate};
import package::render::body_pose::{BodyFrame, shown_pose};
import package::render::stage::{project, shade, stage};
import package::rigid::body::{Collider, MOVABLE, Pose};
import package::shapes::shape::{BOX, HULL, MESH, PLANE, SPHERE};

// As `shapes::Model` has it.
struct ModelVertex {
    corner: vec3f,
    normal: vec3f,
}

struct BodyInstance {
    color: vec3f,
    collider: u32,
}

struct BodyPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // In the shape's frame and the user's units.
    @location(2) local: vec3f,
    @location(3) @interpolate(flat) half: vec3f,
    @location(4) @interpolate(flat) color: vec3f,
    @location(5) @interpolate(flat) rotation: vec4f,
    @location(6) @interpolate(flat) kind: u32,
    @location(7) @interpolate(flat) flags: u32,
}

@group(1) @binding(0) var<uniform> frame: BodyFrame;
@group(1) @binding(1) var<storage, read> vertices: array<ModelVertex>;
@group(1) @binding(2) var<storage, read> instances: array<BodyInstance>;
@group(1) @binding(3) var<storage, read> colliders: array<Collider>;
@group(1) @binding(4) var<storage, read> previous_poses: array<Pose>;
@group(1) @binding(5) var<storage, read> poses: array<Pose>;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> BodyPoint {
    let collider = colliders[instances[instance].collider];
    let shape = collider.shape;
    let pose = shown_pose(frame, previous_poses[collider.body], poses[collider.body]);
    let origin = pose.position + frame.length * rotate(pose.rotation, shape.position);
    let rotation = compose(pose.rotation, shape.rotation);

    let model = vertices[index];
    var local = frame.length * (model.corner * shape.half + model.normal * shape.radius);
    if shape.kind == HULL || shape.kind == MESH {
        local = model.corner;
    } else if shape.kind == PLANE {
        local = unrotate(rotation, stage.eye - origin) * vec3f(1.0, 0.0, 1.0) + model.corner * 20.0 * stage.distance;
    }
    let position = origin + rotate(rotation, local);
    let normal = rotate(rotation, model.normal);
    let color = instances[instance].color;
    let half = frame.length * shape.half;
    return BodyPoint(project(position), position, normal, local, half, color, rotation, shape.kind, collider.flags);
}

@fragment
fn fragment(point: BodyPoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let pixel = max(fwidth(point.local), vec3f(1e-6 * stage.distance));
    var normal = select(-point.normal, point.normal, is_front);
    var color = point.color;
    var gloss = 0.35;
    if point.kind == BOX {
        // A painted bevel and seam tell touching boxes apart. They fade where they would be under a pixel.
        let bevel = min(0.1 * min(point.half.x, min(point.half.y, point.half.z)), 0.004 * stage.distance);
        let face = abs(unrotate(point.rotation, point.normal));
        let inward = (point.half - abs(point.local)) / max(vec3f(bevel), pixel);
        let edges = saturate(1.0 - inward) * saturate(bevel / pixel) * (1.0 - face);
        normal += rotate(point.rotation, edges * sign(point.local));
        color *= 1.0 - 0.45 * max(edges.x, max(edges.y, edges.z));
    } else if point.kind == SPHERE {
        // A band shows its turning.
        let radius = length(point.local);
        color = mix(color, mix(color, vec3f(0.8), 0.6), saturate((0.14 * radius - abs(point.local.y)) / pixel.y + 0.5));
        gloss = 0.7;
    }
    let is_ground = point.kind == PLANE || (point.kind == BOX && min(point.half.x, point.half.z) > 8.0 * point.half.y);
    if is_ground && (point.flags & MOVABLE) == 0u {
        let spacing = pow(10.0, floor(log2(stage.distance / 2.5) / log2(10.0)));
        let width = pixel.xz / spacing;
        let off_line = abs(fract(point.local.xz / spacing + 0.5) - 0.5);
        let lines = saturate(1.0 - off_line / width) * saturate(1.0 - 6.0 * width);
        color *= 1.0 + 0.4 * max(lines.x, lines.y);
        gloss = 0.0;
    }
    return shade(point.position, normal, color, gloss);
}
