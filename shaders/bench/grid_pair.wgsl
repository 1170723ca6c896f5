// The baseline for grid on grid, after ARBD: one launch for each pair, a thread a node, reduced for each block.

import package::fields::mount::GridMount;
import package::fields::sample::sample_grid;
import package::lib::quaternion::rotate;
import package::lib::sum::{SUM_THREADS, workgroup_sum};
import package::rigid::body::Pose;

struct Params {
    origin: vec3f,
    body: u32,
    first_node: u32,
    potential: u32,
    first_block: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> points: array<vec4f>;
@group(0) @binding(2) var<storage, read> poses: array<Pose>;
@group(0) @binding(3) var<storage, read> placed: array<GridMount>;
@group(0) @binding(4) var<storage, read_write> blocks: array<array<vec4f, 2>>;

@compute @workgroup_size(SUM_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let node = points[params.first_node + id.x * SUM_THREADS + lane];
    let arm = rotate(poses[params.body].rotation, params.origin + node.xyz);
    let mount = placed[params.potential];
    let found = sample_grid(mount, poses[params.body].position - mount.centre + arm) * node.w;
    let total = workgroup_sum(lane, found);
    let moment = workgroup_sum(lane, vec4f(cross(arm, found.xyz), 0.0));
    if lane == 0u {
        blocks[params.first_block + id.x] = array(total, moment);
    }
}
