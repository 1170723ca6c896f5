// Counter-based random numbers: Threefry-4×32-20, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".

// The streams, which keep apart the numbers of different things that have the same index.
const PARTICLE_STREAM = 0u;
const BODY_STREAM = 1u;
const SPIN_STREAM = 2u;

fn threefry_round(words: vec4u, turns: vec2u) -> vec4u {
    let sums = words.xz + words.yw;
    let mixed = ((words.yw << turns) | (words.yw >> (vec2u(32u) - turns))) ^ sums;
    return vec4u(sums.x, mixed.y, sums.y, mixed.x);
}

fn threefry_first_four(words: vec4u) -> vec4u {
    let halfway = threefry_round(threefry_round(words, vec2u(10u, 26u)), vec2u(11u, 21u));
    return threefry_round(threefry_round(halfway, vec2u(13u, 27u)), vec2u(23u, 5u));
}

fn threefry_last_four(words: vec4u) -> vec4u {
    let halfway = threefry_round(threefry_round(words, vec2u(6u, 20u)), vec2u(17u, 11u));
    return threefry_round(threefry_round(halfway, vec2u(25u, 10u)), vec2u(18u, 20u));
}

fn threefry(counter: vec4u, key: vec2u) -> vec4u {
    let parity = 0x1bd11bdau ^ key.x ^ key.y;
    var words = counter + vec4u(key, 0u, 0u);
    words = threefry_first_four(words) + vec4u(key.y, 0u, 0u, parity + 1u);
    words = threefry_last_four(words) + vec4u(0u, 0u, parity, key.x + 2u);
    words = threefry_first_four(words) + vec4u(0u, parity, key.x, key.y + 3u);
    words = threefry_last_four(words) + vec4u(parity, key, 4u);
    return threefry_first_four(words) + vec4u(key, 0u, 5u);
}

// Three independent standard normal numbers, by the Box-Muller transform.
fn normal_noise(seed: vec2u, step: u32, item: u32, stream: u32) -> vec3f {
    let shares = (vec4f(threefry(vec4u(step, item, stream, 0u), seed)) + 0.5) / 4294967296.0;
    let radii = sqrt(max(-2.0 * log(shares.xy), vec2f()));
    let angles = (shares.zw - 0.5) * 6.2831853;
    return radii.xxy * vec3f(cos(angles.x), sin(angles.x), cos(angles.y));
}
