// Puts particles that have entered a solid back outside, and gives its body the reaction as a force over the step.
//
// Particles that hit a dynamic body at once would each take it to be at their own disposal, and give it energy. So a
// first pass sums the impulses that they would take from a fixed one, and the second scales them all alike, by the
// factor at which elastic ones keep the energy.

import package::fields::mount::{GridMount, PUSHED, SOLID, minimum_image};
import package::fields::nearby::{in_order, next_in_order};
import package::fields::sample::sample_grid;
import package::fields::sums::{ENERGY, FORCE, TORQUE, add_force, add_term, sum_of};
import package::lib::exact::read_sum;
import package::lib::grid::thread_index;
import package::lib::progress::is_halted;

struct Params {
    // From the particles' frame to the bodies', with the scale in w.
    to_bodies: vec4f,
    // From the bodies' unit of speed, and the grids' of force, to the particles'. Mass goes the other way.
    speed_unit: f32,
    force_unit: f32,
    mass_unit: f32,
    dt: f32,
    count: u32,
    is_brownian: u32,
    only_weighs: u32,
    // The first pass's sums follow those of all the carriers.
    carriers: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> placed: array<GridMount>;
// As in `particles/diffuse.wgsl`.
@group(0) @binding(2) var<storage, read> responses: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> positions: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> velocities: array<vec4f>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if is_halted() || i >= params.count {
        return;
    }
    var grids = in_order(point_of(i));
    while next_in_order(&grids) {
        let mount = placed[grids.found];
        if mount.key != SOLID {
            continue;
        }
        let offset = minimum_image(point_of(i) - mount.centre);
        let found = sample_grid(mount, offset);
        if found.w < 0.0 && dot(found.xyz, found.xyz) > 0.0 {
            let arm = offset + mount.arm;
            let normal = normalize(found.xyz);
            let is_pushed = (mount.flags & PUSHED) != 0u;
            if params.only_weighs == 0u {
                let acceleration = rebound(i, mount, arm, normal, -found.w / params.to_bodies.w);
                if is_pushed {
                    add_force(mount.carrier, i, acceleration * (-positions[i].w / params.force_unit), arm);
                }
            } else if is_pushed {
                let change = bounce_of(i, mount, arm, normal);
                add_force(params.carriers + mount.carrier, 0u, positions[i].w * change, arm);
                add_term(params.carriers + mount.carrier, 0u, ENERGY, positions[i].w * dot(change, change));
            }
        }
    }
}

fn point_of(i: u32) -> vec3f {
    return positions[i].xyz * params.to_bodies.w + params.to_bodies.xyz;
}

// Gives the acceleration that would have done the same in a step.
fn rebound(i: u32, mount: GridMount, arm: vec3f, normal: vec3f, depth: f32) -> vec3f {
    if params.is_brownian == 1u {
        // A mirror keeps the density even right up to the wall.
        positions[i] += vec4f(2.0 * depth * normal, 0.0);
        return 2.0 * depth * normal / responses[i].x;
    }
    positions[i] += vec4f(depth * normal, 0.0);
    var change = bounce_of(i, mount, arm, normal);
    if (mount.flags & PUSHED) != 0u {
        change /= 1.0 + burden_on(mount);
    }
    velocities[i] += vec4f(change, 0.0);
    return change / params.dt;
}

// The change in the particle's velocity if the body did not yield.
fn bounce_of(i: u32, mount: GridMount, arm: vec3f, normal: vec3f) -> vec3f {
    let relative = velocities[i].xyz - (mount.linear + cross(mount.angular, arm)) * params.speed_unit;
    let bounce = (1.0 + mount.restitution) * max(-dot(relative, normal), 0.0);
    let sliding = relative - dot(relative, normal) * normal;
    return bounce * normal - min(mount.friction * bounce / max(length(sliding), 1e-20), 1.0) * sliding;
}

// The energy that those impulses would give the body at rest, over that which they would give the particles at rest.
fn burden_on(mount: GridMount) -> f32 {
    let sums = params.carriers + mount.carrier;
    let push = read_sum(sum_of(sums, 0u, FORCE, 3u)).xyz;
    let twist = read_sum(sum_of(sums, 0u, TORQUE, 3u)).xyz;
    let taken = dot(push, push) * mount.inverse_mass + dot(twist, mount.inverse_inertia * twist);
    return params.mass_unit * taken / max(read_sum(sum_of(sums, 0u, ENERGY, 1u)).x, 1e-30);
}
