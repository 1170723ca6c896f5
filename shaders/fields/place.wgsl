// Puts each potential and solid where its body now is.

import package::broad_phase::cells::Aabb;
import package::fields::mount::{GridMount, PERIODIC, minimum_image, space};
import package::lib::grid::thread_index;
import package::lib::quaternion::rotation_matrix;
import package::rigid::body::{Pose, Velocity};

const EVERYWHERE = 1e15;

struct Params {
    // The broad phase only finds boxes that are no smaller than what is looked for.
    least_extent: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> mounts: array<GridMount>;
@group(0) @binding(2) var<storage, read> poses: array<Pose>;
@group(0) @binding(3) var<storage, read> velocities: array<Velocity>;
@group(0) @binding(4) var<storage, read_write> placed: array<GridMount>;
@group(0) @binding(5) var<storage, read_write> boxes: array<Aabb>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i >= space.mounts {
        return;
    }
    var mount = mounts[i];
    let pose = poses[mount.body];
    let turn = rotation_matrix(pose.rotation);
    mount.to_cells = mount.to_cells * transpose(turn);
    mount.inverse_inertia = turn * mount.inverse_inertia * transpose(turn);
    mount.arm = turn * mount.arm;
    mount.centre = pose.position + mount.arm;
    mount.linear = velocities[mount.body].linear;
    mount.angular = velocities[mount.body].angular;

    // The inverse of `to_cells`, column by column, gives the grid's edges.
    let rows = transpose(mount.to_cells);
    let edges = mat3x3f(abs(cross(rows[1], rows[2])), abs(cross(rows[2], rows[0])), abs(cross(rows[0], rows[1])));
    let is_periodic = (mount.flags & PERIODIC) != 0u;
    mount.extent = select(edges * mount.half_cells * (1.0001 / abs(determinant(rows))), vec3f(EVERYWHERE), is_periodic);
    placed[i] = mount;

    let centre = select(minimum_image(mount.centre), vec3f(), is_periodic);
    let extent = max(mount.extent, vec3f(params.least_extent));
    boxes[i] = Aabb(centre - extent, 0u, centre + extent, 0u);
}
