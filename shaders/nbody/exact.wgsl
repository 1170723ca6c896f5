// Sums that come out the same whatever order their terms arrive in, over nearly all of f32's range.
//
// A sum is a fixed-point number of six signed 32-bit limbs. A term is added to the two limbs that it spans, and a limb
// that wraps carries into the next, so nothing is ever rounded.

const LIMBS = 6u;
// The lowest limb counts in units of 2 to the minus this.
const FRACTION_BITS = 106u;

// Each limb of each component has an array of its own, so that neighbouring bodies' atomics share a cache line.
fn limb_index(body: u32, count: u32, component: u32, limb: u32) -> u32 {
    return (component * LIMBS + limb) * count + body;
}

// Four terms, each as its share of two neighbouring limbs.
struct Terms {
    limb: vec4u,
    low: vec4i,
    high: vec4i,
}

fn split_terms(values: vec4f) -> Terms {
    let bits = bitcast<vec4u>(values);
    // The place of the mantissa's last bit. What falls below the lowest limb is lost.
    let exponent = (bits >> vec4u(23u)) % 256u + FRACTION_BITS;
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
