// A hashed grid for each power of two. A box is listed once: under its centre, in the finest grid whose cells are
// larger than it. The last grid has one cell, for all that is larger still.

// A box whose `low.x` is above its `high.x` is not listed.
struct Aabb {
    low: vec3f,
    // The broad phase's own: one more than the next box in the same list.
    next: u32,
    high: vec3f,
    // The user's own.
    tag: u32,
}

const LEVELS = 32u;
// The level whose cells have size 1.
const UNIT_LEVEL = 14;

// Words of the `cells` buffer: the number of lists less one; a bit for each level in use; the largest half extent on
// each level; and one more than the first box of each list.
const LIST_MASK = 0u;
const LEVELS_IN_USE = 1u;
const LARGEST = 2u;
const LISTS = 34u;

fn largest_component(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn level_of(bounds: Aabb) -> u32 {
    // Cells stay wider than the rounding of their coordinates.
    let size = max(largest_component(bounds.high - bounds.low), largest_component(abs(bounds.low)) / 1048576.0);
    let exponent = i32((bitcast<u32>(size) >> 23u) & 255u) - 126;
    return u32(clamp(exponent + UNIT_LEVEL, 0, i32(LEVELS) - 1));
}

fn cell_at(point: vec3f, level: u32) -> vec3i {
    if level == LEVELS - 1u {
        return vec3i();
    }
    let cells_per_unit = bitcast<f32>(u32(127 + UNIT_LEVEL - i32(level)) << 23u);
    return vec3i(floor(clamp(point * cells_per_unit, vec3f(-1e9), vec3f(1e9))));
}

fn cell_of(bounds: Aabb, level: u32) -> vec3i {
    return cell_at((bounds.low + bounds.high) * 0.5, level);
}

// Neighbours along x have neighbouring lists, which keeps a search within few cache lines.
fn list_of(cell: vec3i, level: u32, mask: u32) -> u32 {
    let bits = vec3u(cell);
    let row = (bits.y * 0x9e3779b1u) ^ (bits.z * 0x85ebca77u) ^ (level * 0xc2b2ae3du);
    return LISTS + (((row ^ (row >> 15u)) + bits.x) & mask);
}
