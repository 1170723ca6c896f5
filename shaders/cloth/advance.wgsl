// One vertex's substep, in the parts that both solvers share. All of them change its velocity alone.

import package::cloth::state::{BACKSTOPPED, Cloth, ClothPoint, Corner, LEASHED, NOTHING, PINNED, Roster};
import package::cloth::contact::{ClothContact, Touch};
import package::cloth::lanes::{BACKSTOP, IMPULSE, LEASH, LEASH_VELOCITY, lanes};
import package::cloth::membrane::Cut;

// Forces are found this share of a substep ahead, which damps the shortest waves.
const LEAD = 0.1f;
// Friction between threads, as a standard linear solid: this much stiffer to changes quicker than the given time.
// Unlike viscosity, it settles slow swaying without shortening the stable substep.
const HYSTERESIS = 0.15f;
const RELAXATION_TIME = 0.03f;

@group(0) @binding(1) var<storage, read> cloths: array<Cloth>;
@group(0) @binding(2) var<storage, read> corners: array<Corner>;
@group(0) @binding(3) var<storage, read> cuts: array<Cut>;
@group(0) @binding(4) var<storage, read> rosters: array<Roster>;
@group(0) @binding(5) var<storage, read_write> points: array<ClothPoint>;
@group(0) @binding(6) var<storage, read> contacts: array<ClothContact>;

fn accelerate(velocity: vec3f, threads: vec3f, eased: ptr<function, vec3f>, slow: vec4f, dt: f32) -> vec3f {
    *eased += (threads - *eased) * (dt / (RELAXATION_TIME + dt));
    let acceleration = threads + HYSTERESIS * (threads - *eased) + slow.xyz;
    return velocity + (acceleration - slow.w * velocity) * (dt / (1.0 + slow.w * dt));
}

// Keeps vertex `i` of `count` to its leash and backstop, at `time` into the round.
fn restrain(i: u32, count: u32, restraints: u32, point: ClothPoint, time: f32, dt: f32) -> vec3f {
    var velocity = point.velocity;
    if restraints == 0u {
        return velocity;
    }
    let leash = lanes[LEASH * count + i];
    let carried = lanes[LEASH_VELOCITY * count + i];
    if (restraints & PINNED) != 0u {
        return carried.xyz;
    }
    let arm = point.position - leash.xyz - carried.xyz * time + (velocity - carried.xyz) * dt;
    let span = length(arm);
    if (restraints & LEASHED) != 0u && span > leash.w {
        velocity -= arm * ((span - leash.w) / (span * dt));
    }
    if (restraints & BACKSTOPPED) != 0u {
        let plane = lanes[BACKSTOP * count + i];
        let gap = dot(plane.xyz, point.position) - plane.w - carried.w * time;
        velocity += plane.xyz * max(0.0, carried.w - dot(plane.xyz, velocity) - max(gap, 0.0) / dt);
    }
    return velocity;
}

// Keeps a vertex in front of a contact. `spread` leads from the vertex to the point that touches.
fn touch(slot: u32, count: u32, contact: Touch, point: ClothPoint, spread: vec3f, time: f32, dt: f32) -> vec3f {
    let own = 1.0 - contact.weights.x - contact.weights.y;
    let gap = dot(contact.normal, point.position + spread - contact.velocity * time) - contact.offset;
    let relative = point.velocity - contact.velocity;
    let parting = dot(contact.normal, relative);

    // Each vertex of a triangle takes its share, so that the triangle can rock on a thin collider. That is springy,
    // so none may on its own carry the point deeper than the cloth is thick.
    let share = own / (own * own + dot(contact.weights, contact.weights));
    let gentle = -share * (own * parting + max(gap, gap / 2.0) / dt);
    let firm = -parting - max(gap + cloths[point.cloth].thickness, 0.0) / dt;
    let push = max(gentle, firm);
    if push <= 0.0 {
        return point.velocity;
    }
    let slip = relative - contact.normal * parting;
    let change = contact.normal * push - slip * min(1.0, contact.friction * push / max(length(slip), 1e-18));
    if contact.pushes != NOTHING {
        lanes[IMPULSE * count + slot] += vec4f(change * point.mass, 1.0);
    }
    return point.velocity + change;
}
