// The second half of a scan: each chunk starts from the sum of those before it.

import package::lib::prefix::{PREFIX_THREADS, workgroup_prefix};
import package::primitives::scan_input::{COMPACT, params, term_at};

const TERMS_PER_THREAD = 4u;
const TILE = TERMS_PER_THREAD * PREFIX_THREADS;

@group(0) @binding(2) var<storage, read> chunk_sums: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<u32>;
@group(0) @binding(4) var<storage, read_write> total: u32;

@compute @workgroup_size(PREFIX_THREADS)
fn main(@builtin(workgroup_id) chunk: vec3u, @builtin(local_invocation_index) lane: u32) {
    var earlier = 0u;
    for (var other = lane; other < chunk.x; other += PREFIX_THREADS) {
        earlier += chunk_sums[other];
    }
    var carried = workgroup_prefix(lane, earlier).total;

    let end = min((chunk.x + 1u) * params.chunk_size, params.count);
    for (var tile = chunk.x * params.chunk_size; tile < end; tile += TILE) {
        let first = tile + lane * TERMS_PER_THREAD;
        let terms = vec4u(term_at(first), term_at(first + 1u), term_at(first + 2u), term_at(first + 3u));
        let prefix = workgroup_prefix(lane, dot(terms, vec4u(1u)));
        var sum = carried + prefix.before;
        for (var k = 0u; k < TERMS_PER_THREAD; k++) {
            if COMPACT && terms[k] == 1u {
                results[sum] = first + k;
            } else if !COMPACT && first + k < end {
                results[first + k] = sum;
            }
            sum += terms[k];
        }
        carried += prefix.total;
    }
    if lane == 0u && end == params.count {
        total = carried;
    }
}
