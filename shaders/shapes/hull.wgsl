// A hull in `geometry`: its vertices; for each face a plane, and the start and number of its corners; all corners.

import package::shapes::shape::{Shape, geometry};

fn hull_vertex(hull: Shape, vertex: u32) -> vec3f {
    return geometry[hull.first + vertex].xyz;
}

// The outward normal, and the distance from the origin in w.
fn hull_plane(hull: Shape, face: u32) -> vec4f {
    return geometry[hull.first + hull.vertex_count + 2u * face];
}

// Where a face's corners start in `geometry`, and their number. They run counter-clockwise from outside.
fn hull_corners(hull: Shape, face: u32) -> vec2u {
    return vec2u(geometry[hull.first + hull.vertex_count + 2u * face + 1u].xy) + vec2u(hull.first, 0u);
}
