// Moves each key and value to its place for this pass.
//
// Each thread sets its own bit in its digit's mask. A key's rank among its equals is the number of bits below its own,
// which does not depend on the order in which the atomics landed.

import package::lib::prefix::workgroup_prefix;
import package::primitives::sort_digits::{RADIX, digit_of, params, tally_index};

const MASK_WORDS = RADIX / 32u;

@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read> values: array<u32>;
@group(0) @binding(3) var<storage, read> tallies: array<u32>;
@group(0) @binding(4) var<storage, read_write> sorted_keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_values: array<u32>;

var<workgroup> masks: array<array<atomic<u32>, RADIX>, MASK_WORDS>;
// For each digit: where its next key goes, and a byte for each word of its mask, with the bits set in earlier words.
var<workgroup> next_place: array<u32, RADIX>;
var<workgroup> earlier_bits: array<array<u32, RADIX>, MASK_WORDS / 4u>;

@compute @workgroup_size(RADIX)
fn main(@builtin(workgroup_id) chunk: vec3u, @builtin(local_invocation_index) lane: u32) {
    // Besides moving a key, thread `lane` keeps the books for digit `lane`.
    let smaller_digits = workgroup_prefix(lane, tallies[tally_index(lane, params.chunks)]).before;
    var place = smaller_digits + tallies[tally_index(lane, chunk.x)];
    let word = lane / 32u;
    let bit = 1u << (lane % 32u);

    let begin = chunk.x * params.chunk_size;
    let end = min(begin + params.chunk_size, params.count);
    var upcoming = vec2u(keys[min(begin + lane, end - 1u)], values[min(begin + lane, end - 1u)]);
    for (var tile = begin; tile < end; tile += RADIX) {
        let pair = upcoming;
        // Loading a tile ahead hides the wait behind this tile's barriers.
        let ahead = min(tile + RADIX + lane, end - 1u);
        upcoming = vec2u(keys[ahead], values[ahead]);

        let digit = digit_of(pair.x);
        let is_real = tile + lane < end;
        atomicOr(&masks[word][digit], select(0u, bit, is_real));
        workgroupBarrier();

        let equals_below = countOneBits(atomicLoad(&masks[word][digit]) & (bit - 1u));
        var bits = 0u;
        var packed = vec2u();
        for (var w = 0u; w < MASK_WORDS; w++) {
            packed[w / 4u] |= bits << (w % 4u * 8u);
            bits += countOneBits(atomicLoad(&masks[w][lane]));
        }
        earlier_bits[0][lane] = packed.x;
        earlier_bits[1][lane] = packed.y;
        next_place[lane] = place;
        place += bits;
        workgroupBarrier();

        atomicStore(&masks[word][digit], 0u);
        if is_real {
            let to = next_place[digit] + (earlier_bits[word / 4u][digit] >> (word % 4u * 8u)) % 256u + equals_below;
            sorted_keys[to] = pair.x;
            sorted_values[to] = pair.y;
        }
        workgroupBarrier();
    }
}
