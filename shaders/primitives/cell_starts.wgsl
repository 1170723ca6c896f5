// Notes where each run of equal keys starts.

import package::lib::grid::thread_index;

struct Params {
    count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> starts: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if i < params.count && (i == 0u || keys[i - 1u] != keys[i]) {
        starts[keys[i]] = i;
    }
}
