// The first half of a scan: each chunk's sum.

import package::lib::prefix::{PREFIX_THREADS, workgroup_prefix};
import package::primitives::scan_input::{params, term_at};

@group(0) @binding(2) var<storage, read_write> chunk_sums: array<u32>;

@compute @workgroup_size(PREFIX_THREADS)
fn main(@builtin(workgroup_id) chunk: vec3u, @builtin(local_invocation_index) lane: u32) {
    var sum = 0u;
    for (var i = lane; i < params.chunk_size; i += PREFIX_THREADS) {
        sum += term_at(chunk.x * params.chunk_size + i);
    }
    let total = workgroup_prefix(lane, sum).total;
    if lane == 0u {
        chunk_sums[chunk.x] = total;
    }
}
