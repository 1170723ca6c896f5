// Moving a particle without losing what rounds away.

// For each axis, ten signed bits: the fraction of the position's last place that earlier moves left over.
@group(0) @binding(7) var<storage, read_write> remainders: array<u32>;

// Moves by whole units of the last place and keeps the rest, so that a slow body far from the origin still moves.
// Kahan's subtraction would do the same, but compilers may simplify it away.
fn moved(i: u32, position: vec3f, displacement: vec3f) -> vec3f {
    const SHIFTS = vec3u(0u, 10u, 20u);
    let exponent = max(bitcast<vec3u>(max(abs(position), abs(displacement))) >> vec3u(23u), vec3u(70u)) - 23u;
    let last_place = bitcast<vec3f>(exponent << vec3u(23u));
    let per_place = bitcast<vec3f>((254u - exponent) << vec3u(23u));
    let carried = vec3f(bitcast<vec3i>(vec3u(remainders[i]) << (22u - SHIFTS)) >> vec3u(22u)) / 1000.0;
    let places = displacement * per_place + carried;
    let left = (bitcast<vec3u>(vec3i(round((places - round(places)) * 1000.0))) % 1024u) << SHIFTS;
    remainders[i] = left.x | left.y | left.z;
    return position + round(places) * last_place;
}
