// The direct sum with each pair evaluated once, by Newton's third law.
//
// Blocks of bodies meet as in a round-robin tournament. A block plays one match a round, and rounds that run together
// write to different layers, so no two workgroups touch one sum: no atomics, and the same bits on every run.
//
// Within a match, a thread holds eight bodies of the home block. A subgroup's lanes read different visitors, and each
// visitor's reaction travels round the subgroup with it, one shuffle a step.

import package::lib::grid::workgroup_index;
import package::nbody::pair::{MIXED, POTENTIAL, add_pull, from_tile, separate, softening_of, to_tile};

const THREADS = 128u;
const HELD = 8u;
const BLOCK = THREADS * HELD;

struct Params {
    count: u32,
    softening: f32,
    // Odd, so that in each round exactly one block plays itself.
    blocks: u32,
    first_round: u32,
    rounds: u32,
    first_match: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> pulls: array<vec4f>;

var<workgroup> visitors: array<vec4f, THREADS>;
var<workgroup> visitor_softenings: array<f32, THREADS>;
var<workgroup> reactions: array<vec4f, THREADS>;

// A last, partial block is padded with massless copies.
fn padded_body(index: u32) -> vec4f {
    let body = bodies[min(index, params.count - 1u)];
    return vec4f(body.xyz, select(0.0, body.w, index < params.count));
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
) {
    let layer = workgroup_index(id, THREADS) % params.rounds;
    let reach = params.first_match + workgroup_index(id, THREADS) / params.rounds;
    let round = params.first_round + layer;
    let home = (round + reach) % params.blocks * BLOCK;
    let away = (round + params.blocks - reach) % params.blocks * BLOCK;
    if max(home, away) >= params.count {
        return;
    }
    let layer_start = layer * params.count;

    var held: array<vec4f, HELD>;
    var held_softenings: array<f32, HELD>;
    var sums: array<vec4f, HELD>;
    for (var k = 0u; k < HELD; k++) {
        held[k] = padded_body(home + k * THREADS + thread);
        held_softenings[k] = softening_of(min(home + k * THREADS + thread, params.count - 1u), params.softening);
    }

    for (var start = away; start < min(away + BLOCK, params.count); start += THREADS) {
        visitors[thread] = to_tile(padded_body(start + thread));
        if MIXED {
            visitor_softenings[thread] = softening_of(min(start + thread, params.count - 1u), params.softening);
        }
        reactions[thread] = vec4f();
        // The subgroups take turns at each run of visitors.
        for (var turn = 0u; turn < THREADS; turn += lanes) {
            workgroupBarrier();
            let run = (thread - lane + turn) % THREADS;
            var reaction = reactions[run + lane];
            for (var step = 0u; step < lanes; step++) {
                let slot = run + ((lane + step) & (lanes - 1u));
                let visitor = from_tile(visitors[slot]);
                for (var k = 0u; k < HELD; k++) {
                    let pair = separate(held[k].xyz, held_softenings[k], visitor.xyz, visitor_softenings[slot]);
                    sums[k] = add_pull(sums[k], pair, visitor.w, 1.0, start + slot == home + k * THREADS + thread);
                    reaction = add_pull(reaction, pair, held[k].w, -1.0, false);
                }
                let next_lane = (lane + 1u) & (lanes - 1u);
                reaction = vec4f(subgroupShuffle(reaction.xyz, next_lane), reaction.w);
                if POTENTIAL {
                    reaction.w = subgroupShuffle(reaction.w, next_lane);
                }
            }
            reactions[run + lane] = reaction;
        }
        workgroupBarrier();
        // A block that plays itself has met each pair from both sides.
        if home != away && start + thread < params.count {
            pulls[layer_start + start + thread] += reactions[thread];
        }
    }

    for (var k = 0u; k < HELD; k++) {
        if home + k * THREADS + thread < params.count {
            pulls[layer_start + home + k * THREADS + thread] += sums[k];
        }
    }
}
