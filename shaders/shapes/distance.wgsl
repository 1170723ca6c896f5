// Signed distances to shapes.

import package::lib::quaternion::{rotate, unrotate};
import package::shapes::hull::{hull_corners, hull_plane};
import package::shapes::mesh::{next_triangle, walk_mesh};
import package::shapes::shape::{HULL, MESH, PLANE, Shape, geometry};

// The nearest point of the surface is `point - normal * distance`.
struct Nearest {
    normal: vec3f,
    // Negative inside. A mesh has no inside.
    distance: f32,
}

// `point` and the normal are in the body's axes, from its centre of mass. A distance of `within` or more only says
// that the shape is at least `within` away.
fn nearest_on_shape(shape: Shape, point: vec3f, within: f32) -> Nearest {
    let local = unrotate(shape.rotation, point - shape.position);
    var nearest = Nearest(vec3f(0.0, 1.0, 0.0), local.y);
    if shape.kind == HULL {
        nearest = nearest_on_hull(shape, local, within);
    } else if shape.kind == MESH {
        nearest = nearest_on_mesh(shape, local, within);
    } else if shape.kind != PLANE {
        nearest = nearest_on_box(shape.half, local);
    }
    return Nearest(rotate(shape.rotation, nearest.normal), nearest.distance - shape.radius);
}

fn nearest_on_box(half: vec3f, point: vec3f) -> Nearest {
    let beyond = abs(point) - half;
    let side = select(vec3f(-1.0), vec3f(1.0), point >= vec3f());
    let depth = max(beyond.x, max(beyond.y, beyond.z));
    let y_or_z = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), beyond.z == depth);
    let nearest_face = select(y_or_z, vec3f(1.0, 0.0, 0.0), beyond.x == depth);
    return along(side * max(beyond, vec3f()), Nearest(side * nearest_face, depth));
}

fn nearest_on_hull(hull: Shape, point: vec3f, within: f32) -> Nearest {
    var highest = Nearest(vec3f(), -hull.reach * 2.0);
    for (var face = 0u; face < hull.face_count; face++) {
        let plane = hull_plane(hull, face);
        let height = dot(plane.xyz, point) - plane.w;
        if height > highest.distance {
            highest = Nearest(plane.xyz, height);
        }
    }
    if highest.distance <= 0.0 || highest.distance >= within {
        return highest;
    }
    var nearest = Nearest(highest.normal, within);
    for (var face = 0u; face < hull.face_count; face++) {
        let plane = hull_plane(hull, face);
        if dot(plane.xyz, point) > plane.w {
            let corners = hull_corners(hull, face);
            let on_face = nearest_on_polygon(corners.x, corners.y, plane.xyz, point);
            if on_face.distance < nearest.distance {
                nearest = on_face;
            }
        }
    }
    return nearest;
}

fn nearest_on_mesh(mesh: Shape, point: vec3f, within: f32) -> Nearest {
    var nearest = Nearest(vec3f(0.0, 1.0, 0.0), within);
    var walk = walk_mesh(mesh);
    while next_triangle(&walk, point - nearest.distance, point + nearest.distance) {
        let a = geometry[walk.triangle].xyz;
        let normal = normalize(cross(geometry[walk.triangle + 1u].xyz - a, geometry[walk.triangle + 2u].xyz - a));
        let on_triangle = nearest_on_polygon(walk.triangle, 3u, normal, point);
        if on_triangle.distance < nearest.distance {
            nearest = on_triangle;
        }
    }
    return nearest;
}

// From either side, to the convex polygon of `count` corners at `first` in `geometry`.
fn nearest_on_polygon(first: u32, count: u32, normal: vec3f, point: vec3f) -> Nearest {
    var start = geometry[first + count - 1u].xyz;
    let height = dot(point - start, normal);
    var offset = vec3f();
    for (var corner = 0u; corner < count; corner++) {
        let end = geometry[first + corner].xyz;
        if dot(cross(end - start, normal), point - start) > 0.0 {
            let from_edge = point - nearest_on_segment(start, end, point);
            if all(offset == vec3f()) || dot(from_edge, from_edge) < dot(offset, offset) {
                offset = from_edge;
            }
        }
        start = end;
    }
    return along(offset, Nearest(select(-normal, normal, height >= 0.0), abs(height)));
}

fn nearest_on_segment(start: vec3f, end: vec3f, point: vec3f) -> vec3f {
    let edge = end - start;
    return start + edge * saturate(dot(point - start, edge) / max(dot(edge, edge), 1e-30));
}

// The direction and length of `offset`, or `otherwise` if it has none.
fn along(offset: vec3f, otherwise: Nearest) -> Nearest {
    let square = dot(offset, offset);
    if square < 1e-24 {
        return otherwise;
    }
    return Nearest(offset * inverseSqrt(square), sqrt(square));
}
