// The textbook direct sum, one body a thread (Nyland, Harris and Prins, GPU Gems 3). It is the baseline, never a path.

import package::nbody::pair::{add_pull, separate, softening_of};

const TILE = 256u;

struct Params {
    // A multiple of TILE.
    count: u32,
    softening: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> pulls: array<vec4f>;

var<workgroup> tile: array<vec4f, TILE>;

@compute @workgroup_size(TILE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let position = bodies[id.x].xyz;
    let softening = softening_of(id.x, params.softening);
    var sum = vec4f();
    for (var start = 0u; start < params.count; start += TILE) {
        tile[lane] = bodies[start + lane];
        workgroupBarrier();
        for (var j = 0u; j < TILE; j++) {
            sum = add_pull(sum, separate(position, softening, tile[j].xyz, softening), tile[j].w, false);
        }
        workgroupBarrier();
    }
    pulls[id.x] = sum;
}
