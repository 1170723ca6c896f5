// Searching a spatial hash: items sorted by the keys of their cells, and where each key's run starts.

@group(0) @binding(11) var<storage, read> hashed_keys: array<u32>;
@group(0) @binding(12) var<storage, read> hashed_items: array<u32>;
@group(0) @binding(13) var<storage, read> cell_starts: array<u32>;

fn cell_of(position: vec3f, cell_size: f32) -> vec3i {
    return vec3i(clamp(floor(position / cell_size), vec3f(-1e9), vec3f(1e9)));
}

// The low six bits are a cell's place in its block of 4 × 4 × 4, so no two cells of a neighbourhood share a key.
fn cell_key(cell: vec3i, key_mask: u32) -> u32 {
    let bits = bitcast<vec3u>(cell);
    var block = dot(bits >> vec3u(2u), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
    block = (block ^ (block >> 15u)) * 0x2c1b3c6du;
    return (((block ^ (block >> 16u)) << 6u) | dot(bits & vec3u(3u), vec3u(1u, 4u, 16u))) & key_mask;
}

// An empty cell has a stale start, which `is_in_cell` rejects. So the table is never cleared.
fn cell_start(key: u32) -> u32 {
    return cell_starts[key];
}

fn is_in_cell(entry: u32, key: u32, count: u32) -> bool {
    return entry < count && hashed_keys[entry] == key;
}
