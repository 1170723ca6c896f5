// What the three kernels of one radix sort pass share. A pass orders the keys by one byte, and keeps ties in order.

const RADIX = 256u;

struct Params {
    count: u32,
    chunks: u32,
    chunk_size: u32,
    shift: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

fn digit_of(key: u32) -> u32 {
    return (key >> params.shift) % RADIX;
}

// Where a chunk's count of a digit is kept. The entry after the last chunk's is the digit's total.
fn tally_index(digit: u32, chunk: u32) -> u32 {
    return digit * (params.chunks + 1u) + chunk;
}
