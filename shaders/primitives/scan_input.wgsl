// What the two halves of a scan read.

// Counts each non-zero value as one, and writes the indices of those values in place of the sums.
override COMPACT: bool;

struct Params {
    count: u32,
    chunk_size: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> values: array<u32>;

fn term_at(index: u32) -> u32 {
    if index >= params.count {
        return 0u;
    }
    return select(values[index], min(values[index], 1u), COMPACT);
}
