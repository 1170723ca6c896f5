// Boxes round shapes.

import package::lib::quaternion::{compose, rotate, rotation_matrix};
import package::shapes::hull::hull_vertex;
import package::shapes::shape::{BOX, CAPSULE, ENDLESS, HULL, MESH, PLANE, SPHERE, Shape};

struct Extent {
    low: vec3f,
    high: vec3f,
}

// Along the world's axes, for a body with this centre of mass and rotation.
fn shape_extent(shape: Shape, centre: vec3f, rotation: vec4f) -> Extent {
    let origin = centre + rotate(rotation, shape.position);
    let axes = rotation_matrix(compose(rotation, shape.rotation));
    var extent = Extent(origin, origin);
    switch shape.kind {
        case SPHERE, CAPSULE, BOX, MESH: {
            let half = turned_half_extents(axes, shape.half) + shape.radius;
            extent = Extent(origin - half, origin + half);
        }
        case HULL: {
            for (var vertex = 0u; vertex < shape.vertex_count; vertex++) {
                let corner = origin + axes * hull_vertex(shape, vertex);
                extent = Extent(min(extent.low, corner), max(extent.high, corner));
            }
        }
        case PLANE: {
            extent = Extent(vec3f(-ENDLESS), vec3f(ENDLESS));
        }
        default: {}
    }
    return extent;
}

fn turned_half_extents(axes: mat3x3f, half: vec3f) -> vec3f {
    return abs(axes[0]) * half.x + abs(axes[1]) * half.y + abs(axes[2]) * half.z;
}
