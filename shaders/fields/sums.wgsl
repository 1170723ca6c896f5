// Each body's force, torque and energy, summed exactly, so that the order of the terms cannot matter.
//
// A float's exponent picks one of 16 bins, and its mantissa is added to that bin's 64-bit integer. A bin has room
// for 2²³ terms. Several stripes of bins keep many particles from queueing at one body.

import package::fields::mount::space;

// The components: force, torque and energy.
const FORCE = 0u;
const TORQUE = 3u;
const ENERGY = 6u;
const COMPONENTS = 7u;
const BINS = 16u;

@group(0) @binding(10) var<storage, read_write> sums: array<atomic<u32>>;

// Where the bins of a body's first component start.
fn sums_of(carrier: u32, stripe: u32) -> u32 {
    return (carrier * space.stripes + stripe % space.stripes) * COMPONENTS * BINS * 2u;
}

fn add_term(first: u32, component: u32, term: f32) {
    let bits = bitcast<u32>(term);
    let exponent = (bits >> 23u) & 255u;
    if exponent == 0u {
        return;
    }
    let mantissa = (bits & 0x7fffffu) | 0x800000u;
    let shift = exponent % 16u;
    var wide = vec2u(mantissa << shift, (mantissa >> 16u) >> (16u - shift));
    if bits >= 0x80000000u {
        wide = negated(wide);
    }
    let bin = first + (component * BINS + exponent / 16u) * 2u;
    let high = wide.y + u32(atomicAdd(&sums[bin], wide.x) > ~wide.x);
    if high != 0u {
        atomicAdd(&sums[bin + 1u], high);
    }
}

fn negated(wide: vec2u) -> vec2u {
    return vec2u(0u - wide.x, ~wide.y + u32(wide.x == 0u));
}

// Adds a force that acts at `arm` from the centre of mass.
fn add_force(first: u32, force: vec3f, arm: vec3f) {
    let torque = cross(arm, force);
    for (var axis = 0u; axis < 3u; axis++) {
        add_term(first, FORCE + axis, force[axis]);
        add_term(first, TORQUE + axis, torque[axis]);
    }
}
