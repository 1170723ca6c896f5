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

struct Term {
    limb: u32,
    low: i32,
    high: i32,
}

fn split_term(value: f32) -> Term {
    let bits = bitcast<u32>(value);
    // The place of the mantissa's last bit. What falls below the lowest limb is lost.
    let place = i32((bits >> 23u) % 256u + FRACTION_BITS) - 150;
    let mantissa = ((bits & 0x7fffffu) | 0x800000u) >> u32(clamp(-place, 0, 24));
    let signed = select(i32(mantissa), -i32(mantissa), value < 0.0);
    let shift = u32(max(place, 0)) % 32u;
    let low = signed << shift;
    return Term(u32(max(place, 0)) / 32u, low, ((signed >> 1u) >> (31u - shift)) + i32(low < 0));
}

// What adding `term` to a limb that held `before` carries into the next.
fn carry_of(before: i32, term: i32) -> i32 {
    let after = before + term;
    return i32(term > 0 && after < before) - i32(term < 0 && after > before);
}
