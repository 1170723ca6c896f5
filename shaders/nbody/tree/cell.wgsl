// A node seen from afar, as a softened quadrupole: when that is good enough, and what it pulls with.

import package::nbody::pair::{POTENTIAL, depth_of, from_tile, softened_square, to_tile};
import package::nbody::tree::moments::symmetric_times;
import package::nbody::tree::node::TreeNode;

// The weight of the third moment in a node's error, beside the fourth. Its errors point every way, and mostly cancel.
const THIRD_WEIGHT = 0.25f;
// Within the softening length, a spherical moment does not pull as its centre does.
const SOFTENED_WEIGHT = 4.0f;

// What decides whether a node is opened.
struct Outline {
    centre: vec3f,
    mass: f32,
    roughness: vec3f,
    softening: f32,
}

// `allowed` is the error in acceleration that one node may cause. Where the forces on a body cancel, that nears zero,
// so an error of `own_share` of the node's own pull is always allowed. `body` has its softening in w.
fn is_smooth_enough(outline: Outline, body: vec4f, allowed: f32, own_share: f32) -> bool {
    let square = softened_square(outline.centre - body.xyz, body.w, outline.softening);
    let inverse = inverseSqrt(square);
    let inverse_square = inverse * inverse;
    let softened = 1.0 + SOFTENED_WEIGHT * softened_square(vec3f(), body.w, outline.softening) * inverse_square;
    let moments = softened * (THIRD_WEIGHT * outline.roughness.y + outline.roughness.z * inverse);
    // The series diverges at the node's radius.
    let margin = 1.0 - outline.roughness.x * inverse;
    return margin > 0.0 && moments * inverse * inverse_square <= margin * (allowed * square + own_share * outline.mass);
}

struct Cell {
    source: vec4f,
    squares_and_softening: vec4f,
    products_and_half_trace: vec4f,
}

fn cell_of(node: TreeNode) -> Cell {
    let half_trace = dot(node.squares, vec3f(0.5));
    let source = to_tile(vec4f(node.centre, node.mass));
    return Cell(source, vec4f(node.squares, node.softening), vec4f(node.products, half_trace));
}

// `body` has its softening in w.
fn add_cell_pull(sum: vec4f, body: vec4f, cell: Cell) -> vec4f {
    let mass = from_tile(cell.source).w;
    let half_trace = cell.products_and_half_trace.w;
    let offset = from_tile(cell.source).xyz - body.xyz;
    let square = softened_square(offset, body.w, cell.squares_and_softening.w);
    let inverse = inverseSqrt(square);
    let inverse_square = inverse * inverse;

    let stretched = symmetric_times(cell.squares_and_softening.xyz, cell.products_and_half_trace.xyz, offset);
    let along = dot(stretched, offset) * inverse_square;
    let radial = fma(fma(along, -2.5, half_trace), inverse_square, mass);
    let direction = fma(offset, vec3f(radial), stretched * inverse_square);
    let potential = depth_of(square, inverse) * (mass + (half_trace / 3.0 - along / 2.0) * inverse_square);
    return vec4f(fma(direction, vec3f(inverse * inverse_square), sum.xyz), select(sum.w, sum.w - potential, POTENTIAL));
}
