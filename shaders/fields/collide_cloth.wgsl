// Gives each vertex of cloth a contact with the nearest solid, for one round of the cloth's step.

import package::cloth::contact::{ClothContact, Touch, recovery_from, seal};
import package::cloth::state::{Cloth, ClothPoint, MOST_CONTACTS, NOTHING, PINNED, Roster};
import package::fields::mount::{GridMount, PUSHED, SOLID};
import package::fields::nearby::{in_order, next_in_order};
import package::fields::sample::sample_grid;
import package::lib::grid::thread_index;
import package::lib::quaternion::{rotate, rotation_by, unrotate};

struct Params {
    // The bodies' origin, and their units of length and speed.
    origin: vec3f,
    length: f32,
    speed: f32,
    // The start of the round since that of the step, and its length.
    time: f32,
    duration: f32,
    count: u32,
    // The cloth's mount for the first body.
    first_body: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> points: array<ClothPoint>;
@group(0) @binding(2) var<storage, read> placed: array<GridMount>;
@group(0) @binding(3) var<storage, read_write> cloths: array<Cloth>;
@group(0) @binding(4) var<storage, read_write> rosters: array<Roster>;
@group(0) @binding(5) var<storage, read_write> contacts: array<ClothContact>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= params.count || points[i].mass == 0.0 || (rosters[i].restraints & PINNED) != 0u {
        return;
    }
    let point = points[i];
    let cloth = &cloths[point.cloth];
    let position = ((*cloth).origin - params.origin + point.position) / params.length;
    let elapsed = params.time * params.speed / params.length;
    var nearest = ClothContact();
    var least_gap = (*cloth).reach;
    var grids = in_order(position);
    while next_in_order(&grids) {
        let mount = placed[grids.found];
        if mount.key != SOLID || (mount.group & (*cloth).partners) == 0u || ((*cloth).group & mount.partners) == 0u {
            continue;
        }
        // The solid was placed at the start of the step, and has coasted since.
        let turn = rotation_by(mount.angular * elapsed);
        let arm = position - mount.centre + mount.arm - mount.linear * elapsed;
        let found = sample_grid(mount, unrotate(turn, arm) - mount.arm);
        if dot(found.xyz, found.xyz) == 0.0 {
            continue;
        }
        var contact = Touch();
        contact.normal = rotate(turn, normalize(found.xyz));
        contact.velocity = (mount.linear + cross(mount.angular, arm)) * params.speed;
        let gap = found.w * params.length - (*cloth).thickness;
        let final_gap = gap + dot(contact.normal, point.velocity - contact.velocity) * params.duration;
        if final_gap < least_gap {
            // A dynamic body is never quite still. Anything else moves on purpose, however slowly.
            let is_pushed = (mount.flags & PUSHED) != 0u;
            if length(contact.velocity) > select(0.0, (*cloth).sleep_speed, is_pushed) {
                (*cloth).is_stirred = 1u;
            }
            contact.friction = sqrt((*cloth).friction * mount.friction);
            contact.pushes = select(NOTHING, params.first_body + mount.body, is_pushed);
            let recovery = recovery_from(gap, (*cloth).thickness, (*cloth).size, params.duration);
            nearest = seal(contact, point.position, gap, (*cloth).thickness, recovery);
            least_gap = final_gap;
        }
    }
    if (*cloth).is_idle == 0u && least_gap < (*cloth).reach {
        let count = min(rosters[i].contact_count + 1u, MOST_CONTACTS);
        contacts[(count - 1u) * params.count + i] = nearest;
        rosters[i].contact_count = count;
    }
}
