// Finds the planes that keep each vertex, and its edges and triangles, out of the colliders for one round.
// A contact is made before it is needed, so nothing passes through however fast it comes.

import package::lib::grid::thread_index;
import package::lib::quaternion::{rotate, unrotate};
import package::shapes::shape::{MESH, PLANE};
import package::cloth::state::{
    BLOCK, Cloth, ClothPoint, Corner, Roster, MOST_CONTACTS, MountPose, NOTHING, PINNED, recovery_speed
};
import package::cloth::contact::{ClothContact, MOST_TOUCHING_CORNERS, Touch, seal, unpack_touch};
import package::cloth::mount::{Mount, PUSHABLE, pose_at, travel};
import package::cloth::nearest::{Approach, FAR_OFF, nearest_to_edge, nearest_to_face, nearest_to_point};
import package::cloth::slabs::{ROW_WORDS, SLABS, slab_of};

struct Params {
    // The shares of the step at which the round starts and ends.
    shares: vec2f,
    duration: f32,
    count: u32,
    rows_per_cloth: u32,
}

// Whether any collider may be sharp. Without that search, the kernel needs far fewer registers.
override SEARCHES_FANS: bool;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> cloths: array<Cloth>;
@group(0) @binding(2) var<storage, read> corners: array<Corner>;
@group(0) @binding(3) var<storage, read> points: array<ClothPoint>;
@group(0) @binding(4) var<storage, read> mounts: array<Mount>;
@group(0) @binding(5) var<storage, read> grid: array<u32>;
@group(0) @binding(6) var<storage, read_write> rosters: array<Roster>;
@group(0) @binding(7) var<storage, read_write> contacts: array<ClothContact>;

// The gap that each kept contact would have at the end of the round.
var<private> kept_gaps: array<f32, MOST_CONTACTS>;
var<private> kept_recoveries: array<f32, MOST_CONTACTS>;
var<private> kept_count: u32;

// Keeps vertex `i`'s point `touching` outside a surface that is `gap` behind it, unless three others matter more.
fn keep_contact(i: u32, found: Touch, touching: vec3f, gap: f32) {
    let point = points[i];
    let final_gap = gap + dot(found.normal, point.velocity - found.velocity) * params.duration;
    var slot = kept_count;
    if slot == MOST_CONTACTS {
        slot = u32(kept_gaps[1] > kept_gaps[0]);
        slot = select(slot, 2u, kept_gaps[2] > kept_gaps[slot]);
        if final_gap >= kept_gaps[slot] {
            return;
        }
    } else {
        kept_count++;
    }
    contacts[slot * params.count + i] = seal(found, touching, gap, cloths[point.cloth].size, params.duration);
    kept_gaps[slot] = final_gap;
    kept_recoveries[slot] = recovery_speed(-gap, cloths[point.cloth].size, params.duration);
}

// A body may be too heavy to lift off cloth that it squeezes against something else. It then stops pushing the cloth
// out, and is heard first, since the last contact has its way.
fn yield_if_squeezed(i: u32) {
    var yielded = 0u;
    for (var k = 0u; k < kept_count; k++) {
        var contact = contacts[k * params.count + i];
        let normal = unpack_touch(contact).normal;
        var is_squeezed = false;
        for (var other = 0u; other < kept_count; other++) {
            is_squeezed |= dot(normal, unpack_touch(contacts[other * params.count + i]).normal) < -0.5;
        }
        if is_squeezed && contact.pushes != NOTHING {
            contact.velocity -= normal * kept_recoveries[k];
            contacts[k * params.count + i] = contacts[yielded * params.count + i];
            contacts[yielded * params.count + i] = contact;
            yielded++;
        }
    }
}

// The nearest point of the edges and triangles round a vertex. Lengths are in the shape's units.
fn search_fan(i: u32, collider: u32, rotation: vec4f, scale: f32, local: vec3f, own: Approach, within: f32, found: ptr<function, u32>) -> Approach {
    let point = points[i];
    let first = cloths[point.cloth].first_vertex;
    let gain = cloths[point.cloth].thickness / (2.0 * scale);
    let shape = mounts[collider].shape;
    let taper = mounts[collider].taper;
    var best = FAR_OFF;
    best.nearest.distance = min(within, own.nearest.distance - gain);
    for (var k = 0u; k < min(rosters[i].corner_count, MOST_TOUCHING_CORNERS); k++) {
        let corner = rosters[i].first_corner + k * BLOCK;
        let to_next = unrotate(rotation, points[first + corners[corner].next].position - point.position) / scale;
        let to_last = unrotate(rotation, points[first + corners[corner].last].position - point.position) / scale;
        // In a closed fan, each last edge is another corner's next.
        for (var side = 0u; side <= rosters[i].is_on_rim; side++) {
            let on_edge = nearest_to_edge(shape, taper, local, select(to_next, to_last, side == 1u), own.nearest, gain, within);
            if on_edge.nearest.distance < best.nearest.distance {
                best = Approach(on_edge.nearest, select(on_edge.weights, on_edge.weights.yx, side == 1u));
                *found = k;
            }
        }
        if shape.kind != MESH && min(dot(own.nearest.normal, to_next), dot(own.nearest.normal, to_last)) < -gain {
            let on_face = nearest_to_face(shape, taper, local, to_next, to_last, own.nearest.normal);
            if on_face.nearest.distance < best.nearest.distance {
                best = on_face;
                *found = k;
            }
        }
    }
    return best;
}

fn meet(i: u32, point: ClothPoint, collider: u32) {
    let cloth = &cloths[point.cloth];
    let carrier = mounts[collider].carrier;
    let mount = mounts[carrier];
    let pose = pose_at(mount, params.shares.x);
    let unit = mounts[collider].unit;
    let scale = pose.scale * unit;
    let local = unrotate(pose.rotation, point.position - (mount.base - (*cloth).origin + pose.position)) / scale;
    let velocity = travel(mount, params.shares, local * unit) / params.duration;
    let within = ((*cloth).thickness + (*cloth).reach / 4.0 + 1.25 * distance(point.velocity, velocity) * params.duration) / scale;

    // A shape can sink between vertices by about reach² / 8 over its radius.
    let shape = mounts[collider].shape;
    let radius = (shape.radius - abs(mounts[collider].taper)) * scale + (*cloth).thickness;
    let is_sharp = SEARCHES_FANS && shape.kind != PLANE && (*cloth).reach * (*cloth).reach > 8.0 * radius * (*cloth).thickness;
    let farthest = within + select(0.0, (*cloth).reach / scale, is_sharp);
    let own = Approach(nearest_to_point(shape, mounts[collider].taper, local, farthest), vec2f());

    var contact = Touch();
    contact.velocity = velocity;
    contact.friction = sqrt((*cloth).friction * mounts[collider].friction);
    contact.pushes = select(NOTHING, carrier, (mount.traits & PUSHABLE) != 0u);
    if own.nearest.distance < within {
        contact.normal = rotate(pose.rotation, own.nearest.normal);
        keep_contact(i, contact, point.position, own.nearest.distance * scale - (*cloth).thickness);
    }
    if is_sharp && own.nearest.distance > 0.0 && own.nearest.distance < farthest {
        var corner = NOTHING;
        let best = search_fan(i, collider, pose.rotation, scale, local, own, within, &corner);
        if corner != NOTHING {
            let ends = corners[rosters[i].first_corner + corner * BLOCK];
            let to_next = points[(*cloth).first_vertex + ends.next].position - point.position;
            let to_last = points[(*cloth).first_vertex + ends.last].position - point.position;
            let spread = to_next * best.weights.x + to_last * best.weights.y;
            let on_mount = local * unit + unrotate(pose.rotation, spread) / pose.scale;
            contact.velocity = travel(mount, params.shares, on_mount) / params.duration;
            contact.normal = rotate(pose.rotation, best.nearest.normal);
            contact.weights = best.weights;
            contact.corner = corner;
            keep_contact(i, contact, point.position + spread, best.nearest.distance * scale - (*cloth).thickness);
        }
    }
}

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= params.count {
        return;
    }
    let point = points[i];
    let cloth = &cloths[point.cloth];
    if point.mass == 0.0 || (*cloth).is_idle == 1u || rosters[i].restraints == PINNED {
        return;
    }
    let range = (*cloth).thickness + (*cloth).reach + 1.25 * length(point.velocity) * params.duration;
    let low = slab_of(point.position - range, (*cloth).grid_corner, (*cloth).grid_scale);
    let high = slab_of(point.position + range, (*cloth).grid_corner, (*cloth).grid_scale);
    kept_count = 0u;
    for (var used = 0u; used < (*cloth).grid_rows; used++) {
        let row = (point.cloth * params.rows_per_cloth + used) * ROW_WORDS;
        var candidates = 0xffffffffu;
        for (var axis = 0u; axis < 3u; axis++) {
            var mask = 0u;
            for (var slab = low[axis]; slab <= high[axis]; slab++) {
                mask |= grid[row + 1u + axis * SLABS + slab];
            }
            candidates &= mask;
        }
        for (; candidates != 0u; candidates &= candidates - 1u) {
            meet(i, point, grid[row] * 32u + firstTrailingBit(candidates));
        }
    }
    if kept_count > 1u {
        yield_if_squeezed(i);
    }
    rosters[i].contact_count = kept_count;
}
