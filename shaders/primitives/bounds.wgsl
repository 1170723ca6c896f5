// The box round each chunk of points. Its corners are points too, so a second pass over them gives the whole box.

const THREADS = 256u;

struct Params {
    count: u32,
    chunk_size: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> points: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> corners: array<vec4f>;

var<workgroup> lows: array<vec4f, THREADS>;
var<workgroup> highs: array<vec4f, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) chunk: vec3u, @builtin(local_invocation_index) lane: u32) {
    let begin = chunk.x * params.chunk_size;
    var low = points[begin];
    var high = low;
    for (var i = begin + lane; i < min(begin + params.chunk_size, params.count); i += THREADS) {
        low = min(low, points[i]);
        high = max(high, points[i]);
    }
    lows[lane] = low;
    highs[lane] = high;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half {
            lows[lane] = min(lows[lane], lows[lane + half]);
            highs[lane] = max(highs[lane], highs[lane + half]);
        }
    }
    if lane == 0u {
        corners[2u * chunk.x] = lows[0];
        corners[2u * chunk.x + 1u] = highs[0];
    }
}
