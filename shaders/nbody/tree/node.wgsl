// The tree is binary. The two nodes that meet at the start of leaf s are stored at 2s and 2s + 1, and the root at 1.

// The mean number of bodies in a leaf. A leaf holds fewer than twice as many.
const LEAF_STRIDE = 8u;
const PYRAMID_RATIO = 8u;
const IS_LEAF = 0x80000000u;

struct TreeNode {
    centre: vec3f,
    mass: f32,
    // The second moments, times −3.
    squares: vec3f,
    softening: f32,
    products: vec3f,
    // The body at which this node meets its sibling.
    edge: u32,
    // The radius, and the sizes of the third and fourth moments, which a quadrupole leaves out.
    roughness: vec3f,
    // The s of its children, or IS_LEAF and its number of bodies.
    children: u32,
}
