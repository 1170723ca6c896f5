// Moves each key and value to its place for this pass. A tile is first ordered in workgroup memory, so that keys with
// the same digit leave side by side.
//
// To rank keys, each thread sets its own bit in its digit's mask. A key's rank among its equals is the number of bits
// below its own, which does not depend on the order in which the atomics landed.

import package::lib::prefix::workgroup_prefix;
import package::primitives::sort_digits::{RADIX, digit_of, params, tally_index};

// A mask has a bit for each of the RADIX threads, and so as many words as a thread has keys.
const KEYS_PER_THREAD = RADIX / 32u;
const TILE = KEYS_PER_THREAD * RADIX;

@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read> values: array<u32>;
@group(0) @binding(3) var<storage, read> tallies: array<u32>;
@group(0) @binding(4) var<storage, read_write> sorted_keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_values: array<u32>;

// The digits' masks while ranking, then the ordered tile.
var<workgroup> scratch: array<atomic<u32>, TILE>;
// For each digit: a count, then a byte for each word of its mask, with the number of bits set in earlier words.
var<workgroup> ledger: array<array<u32, RADIX>, 3>;

// The number of keys with this digit before this thread's, in the tile. Thread `lane` counts digit `lane` in `seen`.
fn rank(lane: u32, digit: u32, is_real: bool, seen: ptr<function, u32>) -> u32 {
    let word = lane / 32u;
    let bit = 1u << (lane % 32u);
    atomicOr(&scratch[word * RADIX + digit], select(0u, bit, is_real));
    workgroupBarrier();

    let equals_below = countOneBits(atomicLoad(&scratch[word * RADIX + digit]) & (bit - 1u));
    ledger[0][lane] = *seen;
    var bits = 0u;
    for (var half = 0u; half < 2u; half++) {
        var bytes = 0u;
        for (var byte = 0u; byte < 4u; byte++) {
            bytes |= bits << (8u * byte);
            bits += countOneBits(atomicLoad(&scratch[(4u * half + byte) * RADIX + lane]));
        }
        ledger[1u + half][lane] = bytes;
    }
    *seen += bits;
    workgroupBarrier();

    atomicStore(&scratch[word * RADIX + digit], 0u);
    let earlier = ledger[0][digit] + (ledger[1u + word / 4u][digit] >> (word % 4u * 8u)) % 256u;
    workgroupBarrier();
    return earlier + equals_below;
}

alias Held = array<u32, KEYS_PER_THREAD>;

// Puts each thread's words in their slots, and deals the tile out again in order.
fn exchange(lane: u32, size: u32, words: ptr<function, Held>, slots: ptr<function, Held>) {
    for (var k = 0u; k < KEYS_PER_THREAD; k++) {
        if k * RADIX + lane < size {
            atomicStore(&scratch[(*slots)[k]], (*words)[k]);
        }
    }
    workgroupBarrier();
    for (var k = 0u; k < KEYS_PER_THREAD; k++) {
        (*words)[k] = atomicLoad(&scratch[k * RADIX + lane]);
        atomicStore(&scratch[k * RADIX + lane], 0u);
    }
    workgroupBarrier();
}

@compute @workgroup_size(RADIX)
fn main(@builtin(workgroup_id) chunk: vec3u, @builtin(local_invocation_index) lane: u32) {
    // Where the next key with digit `lane` goes.
    let smaller_digits = workgroup_prefix(lane, tallies[tally_index(lane, params.chunks)]).before;
    var place = smaller_digits + tallies[tally_index(lane, chunk.x)];

    let end = min((chunk.x + 1u) * params.chunk_size, params.count);
    for (var tile = chunk.x * params.chunk_size; tile < end; tile += TILE) {
        let size = min(TILE, end - tile);
        var held_keys = Held();
        var held_values = Held();
        var slots = Held();
        for (var k = 0u; k < KEYS_PER_THREAD; k++) {
            held_keys[k] = keys[min(tile + k * RADIX + lane, end - 1u)];
            held_values[k] = values[min(tile + k * RADIX + lane, end - 1u)];
        }
        var seen = 0u;
        for (var k = 0u; k < KEYS_PER_THREAD; k++) {
            slots[k] = rank(lane, digit_of(held_keys[k]), k * RADIX + lane < size, &seen);
        }
        let first_slot = workgroup_prefix(lane, seen).before;
        ledger[0][lane] = first_slot;
        ledger[1][lane] = place - first_slot;
        place += seen;
        workgroupBarrier();
        for (var k = 0u; k < KEYS_PER_THREAD; k++) {
            slots[k] += ledger[0][digit_of(held_keys[k])];
        }

        exchange(lane, size, &held_keys, &slots);
        exchange(lane, size, &held_values, &slots);
        for (var k = 0u; k < KEYS_PER_THREAD; k++) {
            if k * RADIX + lane < size {
                let to = ledger[1][digit_of(held_keys[k])] + k * RADIX + lane;
                sorted_keys[to] = held_keys[k];
                sorted_values[to] = held_values[k];
            }
        }
    }
}
