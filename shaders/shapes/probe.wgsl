// The normal and signed distance from each point to one shape. The tests compare them with exact ones.

import package::shapes::distance::nearest_on_shape;
import package::shapes::shape::{ENDLESS, Shape};

struct Params {
    shape: Shape,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> points: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let nearest = nearest_on_shape(params.shape, points[id.x].xyz, ENDLESS);
    points[id.x] = vec4f(nearest.normal, nearest.distance);
}
