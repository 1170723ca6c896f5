// Sums that come out the same whatever order their terms arrive in.
//
// A sum is a fixed-point number of signed 32-bit limbs. A term is added to the two limbs that it spans, and a limb
// that wraps carries into the next, so nothing within its range is ever rounded.

// A wide sum holds nearly all of f32's range.
const LIMBS = 6u;
const FRACTION_BITS = 106u;

// Up to four sums, one after another in `limbs`.
struct ExactSum {
    first: u32,
    // From one limb to the next.
    stride: u32,
    components: u32,
    limbs: u32,
    // The lowest limb counts in units of 2 to the minus this.
    fraction_bits: u32,
}

@group(0) @binding(16) var<storage, read_write> limbs: array<atomic<i32>>;

fn wide_sum(first: u32, stride: u32, components: u32) -> ExactSum {
    return ExactSum(first, stride, components, LIMBS, FRACTION_BITS);
}

fn add_exactly(sum: ExactSum, values: vec4f) {
    var terms = split_terms(values, sum.fraction_bits);
    while any((terms.low | terms.high) != vec4i()) {
        var before = vec4i();
        // Chromium guards any loop whose bound is not a constant, which stands in the way of unrolling it.
        for (var c = 0u; c < 4u; c++) {
            if c < sum.components && terms.low[c] != 0 && terms.limb[c] < sum.limbs {
                before[c] = atomicAdd(&limbs[limb_index(sum, c, terms.limb[c])], terms.low[c]);
            }
        }
        terms = carried_terms(terms, before);
    }
}

// Rounds a sum to f32. No other thread may be adding to it.
fn read_sum(sum: ExactSum) -> vec4f {
    var total = vec4f();
    for (var word = 0u; word < 4u * LIMBS; word++) {
        let c = word / LIMBS;
        let limb = word % LIMBS;
        if c < sum.components && limb < sum.limbs {
            let unit = ldexp(1.0f, i32(32u * limb) - i32(sum.fraction_bits));
            total[c] += f32(atomicLoad(&limbs[limb_index(sum, c, limb)])) * unit;
        }
    }
    return total;
}

// Also empties it.
fn take_sum(sum: ExactSum) -> vec4f {
    let total = read_sum(sum);
    for (var word = 0u; word < 4u * LIMBS; word++) {
        if word < sum.components * sum.limbs {
            atomicStore(&limbs[limb_index(sum, 0u, word)], 0);
        }
    }
    return total;
}

fn limb_index(sum: ExactSum, component: u32, limb: u32) -> u32 {
    return (component * sum.limbs + limb) * sum.stride + sum.first;
}

// Four terms, each as its share of two neighbouring limbs.
struct Terms {
    limb: vec4u,
    low: vec4i,
    high: vec4i,
}

fn split_terms(values: vec4f, fraction_bits: u32) -> Terms {
    let bits = bitcast<vec4u>(values);
    // The place of the mantissa's last bit. What falls below the lowest limb is lost.
    let exponent = (bits >> vec4u(23u)) % 256u + fraction_bits;
    let place = max(exponent, vec4u(150u)) - 150u;
    let mantissa = vec4i((bits % 0x800000u + 0x800000u) >> min(place + 150u - exponent, vec4u(24u)));
    let signed = select(mantissa, -mantissa, values < vec4f());
    let low = signed << (place % 32u);
    return Terms(place / 32u, low, ((signed >> vec4u(1u)) >> (31u - place % 32u)) + vec4i(low < vec4i()));
}

// What is left to add, once the low parts have gone into limbs that held `before`.
fn carried_terms(terms: Terms, before: vec4i) -> Terms {
    let after = before + terms.low;
    let carry = vec4i((terms.low > vec4i()) & (after < before)) - vec4i((terms.low < vec4i()) & (after > before));
    return Terms(terms.limb + 1u, terms.high + carry, vec4i());
}
