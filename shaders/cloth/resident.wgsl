// All the substeps of a stage for a small cloth, which one workgroup holds in its own memory and registers.

import package::lib::grid::workgroup_index;
import package::cloth::state::{BLOCK, ClothPoint, USUAL_CORNERS, Weave};
import package::cloth::contact::{is_off_vertex, unpack_touch};
import package::cloth::lanes::{EASED, SLOW, lanes};
import package::cloth::membrane::membrane_force;
import package::cloth::advance::{LEAD, accelerate, cloths, contacts, corners, cuts, points, restrain, rosters, touch};

const THREADS = 256u;
const MOST_VERTICES = 1024u;

struct Params {
    cloth_count: u32,
    // Of all vertices.
    count: u32,
    // Since the start of the round.
    time: f32,
    duration: f32,
}

// A vertex, as its thread keeps it.
struct Held {
    start: vec3f,
    mass: f32,
    moved: vec3f,
    first_corner: u32,
    velocity: vec3f,
    // Its roster's, packed to save registers: eight times the contacts plus the restraints, and above them the corners.
    counts: u32,
    eased: vec3f,
    slow: vec4f,
}

@group(0) @binding(0) var<uniform> params: Params;

var<workgroup> seen: array<vec4f, MOST_VERTICES>;

fn fetch(cloth: u32, vertex: u32) -> Held {
    if vertex >= cloths[cloth].vertex_count {
        return Held();
    }
    let i = cloths[cloth].first_vertex + vertex;
    let point = points[i];
    let roster = rosters[i];
    let counts = roster.restraints | (roster.contact_count << 3u) | (roster.corner_count << 5u);
    let eased = lanes[EASED * params.count + i].xyz;
    return Held(point.position, point.mass, vec3f(), roster.first_corner, point.velocity, counts, eased, lanes[SLOW * params.count + i]);
}

fn show(vertex: u32, held: Held, dt: f32) {
    seen[vertex] = vec4f(held.start + (held.moved + held.velocity * (LEAD * dt)), 0.0);
}

fn pull(at: u32, own: vec3f, weave: Weave) -> vec3f {
    let corner = corners[at];
    return membrane_force(cuts[corner.cut], weave, seen[corner.next].xyz - own, seen[corner.last].xyz - own);
}

fn advance(cloth: u32, vertex: u32, held: ptr<function, Held>, weave: Weave, time: f32, dt: f32) {
    if (*held).mass == 0.0 {
        return;
    }
    let own = seen[vertex].xyz;
    var force = vec3f();
    for (var k = 0u; k < USUAL_CORNERS; k++) {
        force += pull((*held).first_corner + k * BLOCK, own, weave);
    }
    for (var k = USUAL_CORNERS; k < ((*held).counts >> 5u); k++) {
        force += pull((*held).first_corner + k * BLOCK, own, weave);
    }
    let i = cloths[cloth].first_vertex + vertex;
    var point = ClothPoint((*held).start + (*held).moved, (*held).mass, (*held).velocity, cloth);
    var eased = (*held).eased;
    point.velocity = accelerate(point.velocity, force / point.mass, &eased, (*held).slow, dt);
    point.velocity = restrain(i, params.count, (*held).counts & 7u, point, time, dt);
    for (var k = 0u; k < (((*held).counts >> 3u) & 3u); k++) {
        let contact = unpack_touch(contacts[k * params.count + i]);
        var spread = vec3f();
        if is_off_vertex(contact) {
            let corner = corners[(*held).first_corner + contact.corner * BLOCK];
            spread = contact.weights.x * (seen[corner.next].xyz - own) + contact.weights.y * (seen[corner.last].xyz - own);
        }
        point.velocity = touch(k * params.count + i, params.count, contact, point, spread, time, dt);
    }
    (*held).eased = eased;
    (*held).velocity = point.velocity;
    (*held).moved += point.velocity * dt;
}

fn put_back(cloth: u32, vertex: u32, held: Held) {
    if held.mass > 0.0 {
        let i = cloths[cloth].first_vertex + vertex;
        points[i] = ClothPoint(held.start + held.moved, held.mass, held.velocity, cloth);
        lanes[EASED * params.count + i] = vec4f(held.eased, 0.0);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let cloth = workgroup_index(id, THREADS);
    if cloth >= params.cloth_count || cloths[cloth].resident_substeps == 0u || cloths[cloth].is_idle == 1u {
        return;
    }
    let substeps = cloths[cloth].resident_substeps;
    let dt = params.duration / f32(substeps);
    let weave = cloths[cloth].weave;

    // Four variables, since compilers put an array that a long loop indexes in slow memory.
    let own = lane + THREADS * vec4u(0u, 1u, 2u, 3u);
    var a = fetch(cloth, own.x);
    var b = fetch(cloth, own.y);
    var c = fetch(cloth, own.z);
    var d = fetch(cloth, own.w);
    for (var substep = 0u; substep < substeps; substep++) {
        show(own.x, a, dt);
        show(own.y, b, dt);
        show(own.z, c, dt);
        show(own.w, d, dt);
        workgroupBarrier();
        let time = params.time + f32(substep) * dt;
        advance(cloth, own.x, &a, weave, time, dt);
        advance(cloth, own.y, &b, weave, time, dt);
        advance(cloth, own.z, &c, weave, time, dt);
        advance(cloth, own.w, &d, weave, time, dt);
        workgroupBarrier();
    }
    put_back(cloth, own.x, a);
    put_back(cloth, own.y, b);
    put_back(cloth, own.z, c);
    put_back(cloth, own.w, d);
}
