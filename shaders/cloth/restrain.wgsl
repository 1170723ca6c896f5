// Opens a round: gives each vertex its leash and its backstop, and no contacts yet.

import package::lib::grid::thread_index;
import package::cloth::state::{
    BACKSTOPPED, BLOCK, Cloth, ClothPoint, Knot, LEASHED, NOTHING, PINNED, PULLS, Roster, direction_or_zero, recovery_speed
};
import package::cloth::lanes::{BACKSTOP, LEASH, LEASH_VELOCITY, lanes};
import package::cloth::bound::{BoundPoint, bindings, bound_point, mounts};
import package::cloth::mount::PUSHABLE;

// A grabbed vertex closes on the pointer at this rate, and by at most this many of the cloth's sizes a second.
const GRAB_RATE = 25.0;
const GRAB_SPEED = 5.0;

struct Params {
    // The shares of the step at which the round starts and ends.
    shares: vec2f,
    duration: f32,
    count: u32,
}

struct Leash {
    centre: vec3f,
    radius: f32,
    velocity: vec3f,
    // The mount that holds it, or NOTHING.
    holder: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> cloths: array<Cloth>;
@group(0) @binding(2) var<storage, read> knots: array<Knot>;
@group(0) @binding(3) var<storage, read> points: array<ClothPoint>;
@group(0) @binding(4) var<storage, read_write> rosters: array<Roster>;
@group(0) @binding(5) var<storage, read_write> departures: array<vec4f>;

// How much room is left if the vertex carries on as it is.
fn slack(leash: Leash, point: ClothPoint) -> f32 {
    return leash.radius - distance(point.position, leash.centre) - distance(point.velocity, leash.velocity) * params.duration;
}

// Sets the plane that touches the backstop's sphere nearest to the vertex, and gives its speed.
fn set_backstop(i: u32, point: ClothPoint, bound: BoundPoint) -> f32 {
    let radius = cloths[point.cloth].backstop_radius;
    let centre = bound.position - direction_or_zero(bound.normal) * (cloths[point.cloth].backstop + radius);
    let normal = direction_or_zero(point.position - centre);
    let gap = distance(point.position, centre) - radius;
    let recovery = recovery_speed(-gap, cloths[point.cloth].size, params.duration);
    lanes[BACKSTOP * params.count + i] = vec4f(normal, dot(normal, point.position) - max(gap, 0.0));
    return dot(normal, bound.travel) / params.duration + recovery;
}

fn set_leash(i: u32, leash: Leash, restraints: u32, backstop_speed: f32) {
    var pulls = 0u;
    if restraints != 0u {
        lanes[LEASH * params.count + i] = vec4f(leash.centre, leash.radius);
        lanes[LEASH_VELOCITY * params.count + i] = vec4f(leash.velocity, backstop_speed);
        if leash.holder != NOTHING && (mounts[leash.holder].traits & PUSHABLE) != 0u {
            rosters[i].holder = leash.holder;
            pulls = PULLS;
        }
    }
    rosters[i].restraints = restraints | pulls;
    rosters[i].contact_count = 0u;
}

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= params.count {
        return;
    }
    let point = points[i];
    let cloth = &cloths[point.cloth];
    if point.mass == 0.0 || (*cloth).is_idle == 1u {
        return;
    }
    if params.shares.x == 0.0 {
        departures[i] = vec4f(point.position, 0.0);
    }
    let vertex = i - (*cloth).first_vertex;
    let knot = knots[(*cloth).first_knot + vertex];
    var restraints = 0u;
    var backstop_speed = 0.0;
    var leash = Leash(point.position, 1e18, point.velocity, NOTHING);
    if knot.anchor != NOTHING {
        let pin = bindings[(*cloth).first_binding + knots[(*cloth).first_knot + knot.anchor].binding];
        let anchor = bound_point(pin, params.shares, (*cloth).origin);
        leash = Leash(anchor.position, knot.tether, anchor.travel / params.duration, pin.carriers.x);
    }
    if knot.anchor == vertex {
        leash.velocity += (leash.centre - point.position) / params.duration;
        set_leash(i, leash, PINNED, 0.0);
        return;
    }
    if knot.binding != NOTHING {
        let binding = bindings[(*cloth).first_binding + knot.binding];
        let bound = bound_point(binding, params.shares, (*cloth).origin);
        let limit = Leash(bound.position, binding.max_distance, bound.travel / params.duration, binding.carriers.x);
        if limit.radius > 0.0 && slack(limit, point) < slack(leash, point) {
            leash = limit;
        }
        if (*cloth).backstop_radius > 0.0 {
            backstop_speed = set_backstop(i, point, bound);
            restraints = BACKSTOPPED;
        }
    }
    if vertex == (*cloth).grabbed {
        let wanted = (*cloth).grab_target - (*cloth).origin - leash.centre;
        let way = leash.centre + wanted * min(1.0, 0.93 * leash.radius / max(length(wanted), 1e-9)) - point.position;
        let speed = min(length(way) * min(GRAB_RATE, 1.0 / params.duration), GRAB_SPEED * (*cloth).size);
        leash = Leash(point.position, 0.0, direction_or_zero(way) * speed, NOTHING);
    }
    // One that is already outside is drawn in gently.
    let span = distance(point.position, leash.centre);
    let recovery = recovery_speed(span - leash.radius, (*cloth).size, params.duration);
    leash.radius = max(leash.radius, span - recovery * params.duration);
    if slack(leash, point) <= 0.02 * (*cloth).size {
        restraints |= LEASHED;
    }
    set_leash(i, leash, restraints, backstop_speed);
}
