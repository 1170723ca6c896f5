// One vertex's substep, in the parts that both solvers share. All of them change its velocity alone.

import package::cloth::state::{BACKSTOPPED, Cloth, ClothContact, ClothPoint, Corner, Drive, LEASHED, NOTHING, PINNED};
import package::cloth::membrane::Cut;

// Forces are found this share of a substep ahead, which damps the shortest waves.
const LEAD = 0.1f;
// Friction between threads, as a standard linear solid: this much stiffer to changes quicker than the given time.
// Unlike viscosity, it settles slow swaying without shortening the stable substep.
const HYSTERESIS = 0.15;
const RELAXATION_TIME = 0.03;

@group(0) @binding(1) var<storage, read> cloths: array<Cloth>;
@group(0) @binding(2) var<storage, read> corners: array<Corner>;
@group(0) @binding(3) var<storage, read> cuts: array<Cut>;
@group(0) @binding(4) var<storage, read_write> points: array<ClothPoint>;
@group(0) @binding(5) var<storage, read_write> drives: array<Drive>;
@group(0) @binding(6) var<storage, read_write> contacts: array<ClothContact>;

fn accelerate(velocity: vec3f, elastic: vec3f, eased: ptr<function, vec3f>, outer: vec3f, resistance: f32, dt: f32) -> vec3f {
    *eased += (elastic - *eased) * (dt / (RELAXATION_TIME + dt));
    let acceleration = elastic + HYSTERESIS * (elastic - *eased) + outer;
    return velocity + (acceleration - resistance * velocity) * (dt / (1.0 + resistance * dt));
}

// Keeps vertex `i` to its leash and backstop, at `time` into the round.
fn restrain(i: u32, restraints: u32, position: vec3f, free_velocity: vec3f, time: f32, dt: f32) -> vec3f {
    var velocity = free_velocity;
    if (restraints & PINNED) != 0u {
        return drives[i].leash_velocity;
    }
    if (restraints & LEASHED) != 0u {
        let carried = drives[i].leash_velocity;
        let arm = position - drives[i].leash_centre - carried * time + (velocity - carried) * dt;
        let span = length(arm);
        if span > drives[i].leash_radius {
            velocity -= arm * ((span - drives[i].leash_radius) / (span * dt));
        }
    }
    if (restraints & BACKSTOPPED) != 0u {
        let normal = drives[i].backstop_normal;
        let gap = dot(normal, position) - drives[i].backstop_offset - drives[i].backstop_speed * time;
        velocity += normal * max(0.0, drives[i].backstop_speed - dot(normal, velocity) - max(gap, 0.0) / dt);
    }
    return velocity;
}

// Keeps a vertex in front of contact `slot`. `spread` leads from the vertex to the point that touches.
fn touch(slot: u32, point: ClothPoint, spread: vec3f, time: f32, dt: f32) -> vec3f {
    let normal = contacts[slot].normal;
    let carried = contacts[slot].velocity;
    let weights = contacts[slot].weights;
    let own = 1.0 - weights.x - weights.y;
    let gap = dot(normal, point.position + spread - carried * time) - contacts[slot].offset;
    let relative = point.velocity - carried;
    let parting = dot(normal, relative);

    // Each vertex of a triangle takes its share, so that the triangle can rock on a thin collider. That is springy,
    // so none may on its own carry the point deeper than the cloth is thick.
    let share = own / (own * own + dot(weights, weights));
    let gentle = -share * (own * parting + max(gap, gap / 2.0) / dt);
    let firm = -parting - max(gap + cloths[point.cloth].thickness, 0.0) / dt;
    let push = max(gentle, firm);
    if push <= 0.0 {
        return point.velocity;
    }
    let slip = relative - normal * parting;
    let change = normal * push - slip * min(1.0, contacts[slot].friction * push / max(length(slip), 1e-18));
    if contacts[slot].pushes != NOTHING {
        contacts[slot].impulse += change * point.mass;
        contacts[slot].efforts += 1.0;
    }
    return point.velocity + change;
}
