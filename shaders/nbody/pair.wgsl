// Plummer-softened gravity between two bodies, with G = 1. A body is its position, with its mass in w.

// Whether to sum potentials too.
override POTENTIAL: bool;
// Whether bodies differ in softening. If not, a pair saves an addition.
override MIXED: bool;

// The least squared softening. It keeps 1/r³ finite, so that a body pulls itself, or its twin, with zero force.
const SOFTENING_FLOOR = 1e-24f;

// When MIXED, half of each body's squared softening.
@group(0) @binding(7) var<storage, read> softenings: array<f32>;

// A body's part in a pair's squared softening: half if MIXED, and otherwise `shared_square`, which is the whole.
fn softening_of(body: u32, shared_square: f32) -> f32 {
    if MIXED {
        return softenings[body];
    }
    return shared_square;
}

// A source waits in workgroup memory with its mass first. Its coordinates then load into the other register bank than
// a target's, and NVIDIA's GPUs subtract the two in one cycle, not two.
fn to_tile(body: vec4f) -> vec4f {
    return body.wxyz;
}

fn from_tile(source: vec4f) -> vec4f {
    return source.yzwx;
}

struct Separation {
    offset: vec3f,
    inverse_cube: f32,
    depth: f32,
}

fn softened_square(offset: vec3f, own_softening: f32, other_softening: f32) -> f32 {
    let softening = select(own_softening, own_softening + other_softening, MIXED);
    return fma(offset.z, offset.z, fma(offset.y, offset.y, fma(offset.x, offset.x, softening)));
}

// 1/r, but zero for an unsoftened pair in one place, whose energy would be infinite.
fn depth_of(square: f32, inverse: f32) -> f32 {
    return select(0.0, inverse, square > 2.0 * SOFTENING_FLOOR);
}

fn separate(body: vec3f, own_softening: f32, other: vec3f, other_softening: f32) -> Separation {
    let offset = other - body;
    let square = softened_square(offset, own_softening, other_softening);
    let inverse = inverseSqrt(square);
    return Separation(offset, inverse * inverse * inverse, depth_of(square, inverse));
}

// Adds the other body's pull to a running acceleration and potential.
fn add_pull(sum: vec4f, pair: Separation, mass: f32, is_self: bool) -> vec4f {
    let acceleration = fma(pair.offset, vec3f(mass * pair.inverse_cube), sum.xyz);
    return vec4f(acceleration, select(sum.w, sum.w - mass * pair.depth, POTENTIAL && !is_self));
}

// The same for the pull on the other body. It starts at z, where `add_pull` ends, so that the GPU reuses an operand.
fn add_reaction(sum: vec4f, pair: Separation, mass: f32) -> vec4f {
    let acceleration = fma(pair.offset.zyx, vec3f(-mass * pair.inverse_cube), sum.zyx).zyx;
    return vec4f(acceleration, select(sum.w, sum.w - mass * pair.depth, POTENTIAL));
}
