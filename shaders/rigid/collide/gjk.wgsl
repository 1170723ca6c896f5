// The distance between two polytopes (Gilbert, Johnson and Keerthi 1988).

import package::rigid::collide::convex::{Convex, support};
import package::shapes::shape::ENDLESS;

struct Closest {
    // From the second to the first.
    normal: vec3f,
    // Along the normal. It is not positive if they overlap.
    gap: f32,
    // On the first.
    point: vec3f,
}

// A vertex of the Minkowski difference, and the vertex of the first polytope that gave it.
struct Corner {
    difference: vec3f,
    first: vec3f,
}

// The point nearest the origin on the triangle, or on its edge from `a` to `b`. Corners may coincide.
fn nearest_to_origin(a: Corner, b: Corner, c: Corner) -> Corner {
    let ab = b.difference - a.difference;
    let ac = c.difference - a.difference;
    let normal = cross(ab, ac);
    let square = dot(normal, normal);
    let weights = vec2f(dot(cross(ac, a.difference), normal), dot(cross(a.difference, ab), normal));
    if square > 1e-10 * dot(ab, ab) * dot(ac, ac) && all(weights > vec2f()) && weights.x + weights.y < square {
        let first = a.first + (weights.x * (b.first - a.first) + weights.y * (c.first - a.first)) / square;
        return Corner(normal * (dot(normal, a.difference) / square), first);
    }
    let share = saturate(-dot(a.difference, ab) / max(dot(ab, ab), 1e-30));
    return Corner(a.difference + share * ab, mix(a.first, b.first, share));
}

// The first polytope is moved by `shift`, and drawn out along `sweep`. `guess` is a unit vector.
fn closest_points(first: Convex, second: Convex, shift: vec3f, sweep: vec3f, guess: vec3f) -> Closest {
    var closest = Closest(guess, -ENDLESS, first.origin);
    var direction = guess;
    var distance = ENDLESS;
    var a = Corner();
    var b = Corner();
    var c = Corner();
    for (var round = 0u; round < 24u; round++) {
        let vertex = support(first, -direction);
        let moved = vertex + shift + select(vec3f(), sweep, dot(sweep, direction) < 0.0);
        let newest = Corner(moved - support(second, direction), vertex);
        let gap = dot(newest.difference, direction);
        if gap > closest.gap {
            closest.normal = direction;
            closest.gap = gap;
        }
        if closest.gap >= 0.9999 * distance {
            break;
        }
        if round == 0u {
            a = newest;
            b = newest;
            c = newest;
        }
        // The nearest point lies on a triangle that has the newest corner. The other two are kept.
        var nearest = nearest_to_origin(newest, a, b);
        let without_a = nearest_to_origin(newest, b, c);
        let without_b = nearest_to_origin(newest, c, a);
        let lengths = vec3f(length(without_a.difference), length(without_b.difference), length(nearest.difference));
        if lengths.x < min(lengths.y, lengths.z) {
            nearest = without_a;
            a = newest;
        } else if lengths.y < lengths.z {
            nearest = without_b;
            b = newest;
        } else {
            c = newest;
        }
        let shortest = min(lengths.x, min(lengths.y, lengths.z));
        if shortest >= distance {
            break;
        }
        distance = shortest;
        closest.point = nearest.first;
        if distance < 1e-6 * first.shape.reach {
            break;
        }
        direction = nearest.difference / distance;
    }
    return closest;
}
