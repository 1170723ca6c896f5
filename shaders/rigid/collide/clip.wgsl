// Up to four points where a face of one shape meets the other, by Sutherland and Hodgman's clipping.

import package::rigid::collide::convex::{Convex, corner_count, face_corner, face_plane, facing_face, height_above};
import package::shapes::shape::ENDLESS;

// Of a face with more corners, only so many are clipped.
const INCIDENT_CORNERS = 8u;
const CLIPPED_CORNERS = 12u;

struct Manifold {
    // From the second shape to the first.
    normal: vec3f,
    count: u32,
    // On the first shape, with the gap in w. The deepest comes first.
    points: array<vec4f, 4>,
}

// Two polygons, which take turns as the source and the result.
var<private> polygons: array<vec4f, 2u * CLIPPED_CORNERS>;

// The points are on the surface of `incident`, and the normal is the face's. Those beyond `margin` are left out.
fn clip_to_face(reference: Convex, face: u32, incident: Convex, margin: f32, skin: f32) -> Manifold {
    let plane = face_plane(reference, face);
    var count = load_incident_face(reference, plane, incident);
    var source = 0u;
    let sides = corner_count(reference, face);
    var start = face_corner(reference, face, max(sides, 1u) - 1u);
    for (var side = 0u; side < sides && count > 0u; side++) {
        let end = face_corner(reference, face, side);
        let outward = normalize(cross(end - start, plane.xyz));
        // The slack keeps the corners of equal faces from being cut into two.
        count = clip_polygon(source, count, vec4f(outward, dot(outward, start) + 0.02 * skin));
        source = CLIPPED_CORNERS - source;
        // The next side may add a corner.
        if count == CLIPPED_CORNERS {
            drop_flattest_corner(source);
            count--;
        }
        start = end;
    }
    return widest_points(source, count, plane.xyz, margin, skin);
}

fn load_incident_face(reference: Convex, plane: vec4f, incident: Convex) -> u32 {
    let face = facing_face(incident, -plane.xyz);
    let corners = corner_count(incident, face);
    var deepest = 0u;
    var lowest = ENDLESS;
    for (var corner = 0u; corners > INCIDENT_CORNERS && corner < corners; corner++) {
        let height = dot(plane.xyz, face_corner(incident, face, corner));
        if height < lowest {
            lowest = height;
            deepest = corner;
        }
    }
    let count = min(corners, INCIDENT_CORNERS);
    for (var i = 0u; i < count; i++) {
        let corner = select(i, (deepest + i * corners / INCIDENT_CORNERS) % corners, corners > count);
        let point = face_corner(incident, face, corner) - plane.xyz * incident.shape.radius;
        polygons[i] = vec4f(point, height_above(reference, plane, point));
    }
    return count;
}

fn clip_polygon(source: u32, count: u32, side: vec4f) -> u32 {
    let result = CLIPPED_CORNERS - source;
    var kept = 0u;
    var start = polygons[source + count - 1u];
    var start_height = dot(side.xyz, start.xyz) - side.w;
    for (var i = 0u; i < count; i++) {
        let end = polygons[source + i];
        let end_height = dot(side.xyz, end.xyz) - side.w;
        if (start_height > 0.0) != (end_height > 0.0) && kept < CLIPPED_CORNERS {
            polygons[result + kept] = start + (end - start) * (start_height / (start_height - end_height));
            kept++;
        }
        if end_height <= 0.0 && kept < CLIPPED_CORNERS {
            polygons[result + kept] = end;
            kept++;
        }
        start = end;
        start_height = end_height;
    }
    return kept;
}

// Of a full polygon, the corner whose loss costs the least area.
fn drop_flattest_corner(source: u32) {
    var flattest = 0u;
    var least = ENDLESS;
    for (var i = 0u; i < CLIPPED_CORNERS; i++) {
        let before = polygons[source + (i + CLIPPED_CORNERS - 1u) % CLIPPED_CORNERS] - polygons[source + i];
        let after = polygons[source + (i + 1u) % CLIPPED_CORNERS] - polygons[source + i];
        let area = length(cross(before.xyz, after.xyz));
        flattest = select(flattest, i, area < least);
        least = min(least, area);
    }
    for (var i = source + flattest + 1u; i < source + CLIPPED_CORNERS; i++) {
        polygons[i - 1u] = polygons[i];
    }
}

// The deepest point, the farthest from it, and the farthest to each side of the line between them.
fn widest_points(source: u32, count: u32, normal: vec3f, margin: f32, skin: f32) -> Manifold {
    // Among points of nearly one depth, a slight tilt picks the same in every step.
    const TILT = vec4f(7e-4, 3e-4, 5e-4, 1.0);
    var deepest = vec4f(0.0, 0.0, 0.0, ENDLESS);
    for (var i = source; i < source + count; i++) {
        if polygons[i].w <= margin && dot(polygons[i], TILT) < dot(deepest, TILT) {
            deepest = polygons[i];
        }
    }
    var farthest = deepest;
    for (var i = source; i < source + count; i++) {
        if polygons[i].w <= margin && distance(polygons[i].xyz, deepest.xyz) > distance(farthest.xyz, deepest.xyz) {
            farthest = polygons[i];
        }
    }
    let across = cross(normal, farthest.xyz - deepest.xyz);
    var left = deepest;
    var right = deepest;
    for (var i = source; i < source + count; i++) {
        let point = polygons[i];
        left = select(left, point, point.w <= margin && dot(across, point.xyz - left.xyz) > 0.0);
        right = select(right, point, point.w <= margin && dot(across, point.xyz - right.xyz) < 0.0);
    }
    let apart = 0.25 * skin;
    let has_left = dot(across, left.xyz - deepest.xyz) > apart * length(across);
    let has_right = dot(across, deepest.xyz - right.xyz) > apart * length(across);
    let kept = select(u32(deepest.w <= margin), 2u + u32(has_left) + u32(has_right), length(across) > apart);
    return Manifold(normal, kept, array(deepest, farthest, select(right, left, has_left), right));
}
