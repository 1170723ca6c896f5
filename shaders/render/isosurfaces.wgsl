// Instances of one grid's surface, placed straight from the simulation's poses, and tinted by a potential.

import package::lib::quaternion::rotate;
import package::render::body_pose::{BodyFrame, shown_pose};
import package::render::stage::{project, shade};
import package::rigid::body::Pose;

// The colours of electrostatics.
const NEGATIVE = vec3f(0.78, 0.035, 0.05);
const POSITIVE = vec3f(0.03, 0.2, 0.9);

// In the body's frame and the user's units.
struct IsosurfaceVertex {
    position: vec3f,
    // From -1 to 1.
    tint: f32,
    normal: vec3f,
}

struct IsosurfaceInstance {
    color: vec3f,
    body: u32,
    // Of mass.
    centre: vec3f,
}

struct IsosurfacePoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tint: f32,
    @location(3) @interpolate(flat) color: vec3f,
}

@group(1) @binding(0) var<uniform> frame: BodyFrame;
@group(1) @binding(1) var<storage, read> vertices: array<IsosurfaceVertex>;
@group(1) @binding(2) var<storage, read> instances: array<IsosurfaceInstance>;
@group(1) @binding(3) var<storage, read> previous_poses: array<Pose>;
@group(1) @binding(4) var<storage, read> poses: array<Pose>;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) which: u32) -> IsosurfacePoint {
    let instance = instances[which];
    let model = vertices[index];
    let pose = shown_pose(frame, previous_poses[instance.body], poses[instance.body]);
    let position = pose.position + rotate(pose.rotation, model.position - instance.centre);
    let normal = rotate(pose.rotation, model.normal);
    return IsosurfacePoint(project(position), position, normal, model.tint, instance.color);
}

@fragment
fn fragment(point: IsosurfacePoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    // Mixing roots keeps the steps of colour even to the eye.
    let root = mix(sqrt(point.color), sqrt(select(NEGATIVE, POSITIVE, point.tint > 0.0)), abs(point.tint));
    return shade(point.position, select(-point.normal, point.normal, is_front), root * root, 0.5);
}
