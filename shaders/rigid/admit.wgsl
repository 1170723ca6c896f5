// Opens a step if the lists can hold it, and otherwise halts.

import package::rigid::progress::Progress;

struct Params {
    pair_capacity: u32,
    event_capacity: u32,
}

// What kernels count with atomics.
struct Tallies {
    pairs: u32,
    watched: u32,
    events: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> tallies: Tallies;
@group(0) @binding(2) var<storage, read_write> next: Progress;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32) {
    if lane != 0u {
        return;
    }
    if next.halted == 0u {
        next.pairs = tallies.pairs;
        // A contact of the last step may end, and one of this step may begin.
        next.event_room = tallies.events + next.watched + tallies.watched;
        if next.pairs > params.pair_capacity || next.event_room > params.event_capacity {
            next.halted = 1u;
        } else {
            next.step++;
            next.watched = tallies.watched;
        }
    }
    tallies.pairs = 0u;
    tallies.watched = 0u;
}
