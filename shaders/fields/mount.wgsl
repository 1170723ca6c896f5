// Potentials and solids as the kernels find them. Lengths are in the bodies' frame.

// Bits of `GridMount.flags`. A pushed body is one whose force the step needs.
const CUBIC = 1u;
const PERIODIC = 2u;
const PUSHED = 4u;
// The key of a signed distance.
const SOLID = 0xffffffffu;

// A grid on a body: in the body's axes about its centre of mass, and once placed in the world's.
struct GridMount {
    // From an offset from the centre to a number of cells along each axis.
    to_cells: mat3x3f,
    centre: vec3f,
    key: u32,
    half_cells: vec3f,
    // The factor on the values.
    scale: f32,
    // The steps through the values along the first two axes, and where node (0, 0, 0) is.
    strides: vec2u,
    first: u32,
    flags: u32,
    // From the body's centre of mass to the grid's centre.
    arm: vec3f,
    // The body's index among those that carry grids.
    carrier: u32,
    // Half the sides of the box that holds it.
    extent: vec3f,
    body: u32,
    linear: vec3f,
    friction: f32,
    angular: vec3f,
    restitution: f32,
    inverse_mass: f32,
    // A point on a face belongs to the cell above, even if rounding has moved it below by this share of a cell.
    rounding: f32,
    // As for a collider.
    group: u32,
    partners: u32,
    inverse_inertia: mat3x3f,
}

struct Space {
    // Of the periodic box. Both are zero without one.
    sides: vec3f,
    mounts: u32,
    inverse_sides: vec3f,
    // The number of copies of each body's sums.
    stripes: u32,
}

@group(0) @binding(11) var<uniform> space: Space;

fn minimum_image(offset: vec3f) -> vec3f {
    return offset - space.sides * round(offset * space.inverse_sides);
}
