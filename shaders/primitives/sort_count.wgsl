// Counts each digit in each chunk.

import package::primitives::sort_digits::{RADIX, digit_of, params, tally_index};

@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> tallies: array<u32>;

var<workgroup> seen: array<atomic<u32>, RADIX>;

@compute @workgroup_size(RADIX)
fn main(@builtin(workgroup_id) chunk: vec3u, @builtin(local_invocation_index) lane: u32) {
    let end = min((chunk.x + 1u) * params.chunk_size, params.count);
    for (var i = chunk.x * params.chunk_size + lane; i < end; i += RADIX) {
        atomicAdd(&seen[digit_of(keys[i])], 1u);
    }
    workgroupBarrier();
    tallies[tally_index(lane, chunk.x)] = atomicLoad(&seen[lane]);
}
