// A body with too many contacts to colour is a hub. Each of those contacts works on its own piece of the body's mass,
// from the velocity at the start of the pass, and the pieces are then averaged (Tonge, Benevolenski and Voroshilov
// 2012). The sums are in 64-bit fixed point, so their order does not matter.

import package::rigid::solve::mover::Mover;

const WORD = 4294967296.0;

struct Hub {
    linear: vec3f,
    angular: vec3f,
    // The low and the high word of each component of the pieces' changes in velocity.
    sums: array<atomic<u32>, 12>,
}

@group(0) @binding(8) var<storage, read_write> hubs: array<Hub>;

fn negated(words: vec2u) -> vec2u {
    return vec2u(0u - words.x, ~words.y + u32(words.x == 0u));
}

fn add_to_hub(body: u32, first: u32, change: vec3f) {
    for (var axis = 0u; axis < 3u; axis++) {
        let size = min(abs(change[axis]), 1e6);
        var words = vec2u(u32(fract(size) * WORD), u32(size));
        words = select(words, negated(words), change[axis] < 0.0);
        if words.x != 0u {
            words.y += u32(atomicAdd(&hubs[body].sums[first + 2u * axis], words.x) > ~words.x);
        }
        if words.y != 0u {
            atomicAdd(&hubs[body].sums[first + 2u * axis + 1u], words.y);
        }
    }
}

fn take_from_hub(body: u32, first: u32) -> vec3f {
    var sum = vec3f();
    for (var axis = 0u; axis < 3u; axis++) {
        let low = first + 2u * axis;
        let words = vec2u(atomicExchange(&hubs[body].sums[low], 0u), atomicExchange(&hubs[body].sums[low + 1u], 0u));
        let is_negative = words.y >= 0x80000000u;
        let size = vec2f(select(words, negated(words), is_negative));
        sum[axis] = (size.y + size.x / WORD) * select(1.0, -1.0, is_negative);
    }
    return sum;
}

// After a pass.
fn gather_pieces(body: u32, mover: ptr<function, Mover>) {
    if (*mover).pieces > 0.0 {
        (*mover).linear += take_from_hub(body, 0u) / (*mover).pieces;
        (*mover).angular += take_from_hub(body, 6u) / (*mover).pieces;
    }
}

// Before a pass.
fn offer_pieces(body: u32, mover: Mover) {
    if mover.pieces > 0.0 {
        hubs[body].linear = mover.linear;
        hubs[body].angular = mover.angular;
    }
}
