// Turns each body's exact sums into floats, and empties them. A workgroup takes a body, and a thread a bin.

import package::fields::mount::space;
import package::fields::sums::{BINS, COMPONENTS, negated, sums, sums_of};
import package::lib::grid::workgroup_index;

const THREADS = 128u;

struct Params {
    count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> totals: array<array<f32, COMPONENTS>>;

var<workgroup> bin_values: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let carrier = workgroup_index(id, THREADS);
    if carrier >= params.count {
        return;
    }
    if lane < COMPONENTS * BINS {
        var total = 0.0;
        for (var stripe = 0u; stripe < space.stripes; stripe++) {
            let bin = sums_of(carrier, stripe) + 2u * lane;
            let wide = vec2u(atomicExchange(&sums[bin], 0u), atomicExchange(&sums[bin + 1u], 0u));
            let is_negative = wide.y >= 0x80000000u;
            let size = vec2f(select(wide, negated(wide), is_negative));
            total += (size.y * 4294967296.0 + size.x) * select(1.0, -1.0, is_negative);
        }
        // In two goes, since 2⁻¹⁵⁰ is no float.
        let half_exponent = i32(lane % BINS) * 8 - 75;
        bin_values[lane] = ldexp(ldexp(total, half_exponent), half_exponent);
    }
    workgroupBarrier();
    if lane < COMPONENTS {
        var total = 0.0;
        for (var bin = 0u; bin < BINS; bin++) {
            total += bin_values[lane * BINS + bin];
        }
        totals[carrier][lane] = total;
    }
}
