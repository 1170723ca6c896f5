// The acceleration grid, after NvCloth's. Each axis is cut into slabs, and each slab has a mask of the colliders
// that touch it. A row holds one word of every mask, after the number of that word. Empty rows are left out.

const SLABS = 16u;
const MASKS = 3u * SLABS;
const ROW_WORDS = 1u + MASKS;

// The outermost slabs reach to infinity.
fn slab_of(position: vec3f, corner: vec3f, scale: vec3f) -> vec3u {
    return vec3u(clamp((position - corner) * scale, vec3f(), vec3f(f32(SLABS - 1u))));
}
