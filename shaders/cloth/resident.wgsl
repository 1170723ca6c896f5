// All the substeps of a stage for a small cloth, which one workgroup holds in its own memory and registers.

import package::lib::grid::workgroup_index;
import package::cloth::state::{BLOCK, ClothPoint, MOST_CONTACTS, NOTHING, Weave};
import package::cloth::membrane::{CORNER_BATCH, membrane_force};
import package::cloth::advance::{LEAD, accelerate, cloths, contacts, corners, cuts, drives, points, restrain, touch};

const THREADS = 256u;
const MOST_VERTICES = 1024u;

struct Params {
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
    resistance: f32,
    velocity: vec3f,
    first_corner: u32,
    eased: vec3f,
    corner_count: u32,
    surface: vec3f,
    restraints: u32,
    outer: vec3f,
    contact_count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

var<workgroup> seen: array<vec4f, MOST_VERTICES>;

fn fetch(cloth: u32, vertex: u32) -> Held {
    if vertex >= cloths[cloth].vertex_count {
        return Held();
    }
    let point = points[cloths[cloth].first_vertex + vertex];
    let drive = drives[cloths[cloth].first_vertex + vertex];
    return Held(
        point.position, point.mass, vec3f(), drive.resistance, point.velocity, drive.first_corner,
        drive.eased, drive.corner_count, drive.surface, drive.restraints, drive.outer, drive.contact_count,
    );
}

fn show(vertex: u32, held: Held, dt: f32) {
    seen[vertex] = vec4f(held.start + (held.moved + held.velocity * (LEAD * dt)), 0.0);
}

fn advance(cloth: u32, vertex: u32, held: ptr<function, Held>, weave: Weave, time: f32, dt: f32) {
    if (*held).mass == 0.0 {
        return;
    }
    let own = seen[vertex].xyz;
    var force = vec3f();
    for (var batch = 0u; batch < (*held).corner_count; batch += CORNER_BATCH) {
        for (var k = 0u; k < CORNER_BATCH; k++) {
            let corner = corners[(*held).first_corner + (batch + k) * BLOCK];
            force += membrane_force(cuts[corner.cut], weave, seen[corner.next].xyz - own, seen[corner.last].xyz - own);
        }
    }
    let i = cloths[cloth].first_vertex + vertex;
    var point = ClothPoint((*held).start + (*held).moved, (*held).mass, (*held).velocity, cloth);
    var eased = (*held).eased;
    let elastic = force / point.mass + (*held).surface;
    point.velocity = accelerate(point.velocity, elastic, &eased, (*held).outer, (*held).resistance, dt);
    point.velocity = restrain(i, (*held).restraints, point.position, point.velocity, time, dt);
    for (var k = 0u; k < (*held).contact_count; k++) {
        let slot = i * MOST_CONTACTS + k;
        var spread = vec3f();
        if contacts[slot].corner != NOTHING {
            let corner = corners[contacts[slot].corner];
            spread = contacts[slot].weights.x * (seen[corner.next].xyz - own)
                + contacts[slot].weights.y * (seen[corner.last].xyz - own);
        }
        point.velocity = touch(slot, point, spread, time, dt);
    }
    (*held).eased = eased;
    (*held).velocity = point.velocity;
    (*held).moved += point.velocity * dt;
}

fn put_back(cloth: u32, vertex: u32, held: Held) {
    if held.mass > 0.0 {
        let i = cloths[cloth].first_vertex + vertex;
        points[i] = ClothPoint(held.start + held.moved, held.mass, held.velocity, cloth);
        drives[i].eased = held.eased;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let cloth = workgroup_index(id, THREADS);
    if cloth >= params.count || cloths[cloth].resident_substeps == 0u || cloths[cloth].is_idle == 1u {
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
