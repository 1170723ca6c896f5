// Rotations as unit quaternions, [x, y, z, w].

fn rotate(rotation: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross(rotation.xyz, v);
    return v + rotation.w * t + cross(rotation.xyz, t);
}

fn conjugate(rotation: vec4f) -> vec4f {
    return vec4f(-rotation.xyz, rotation.w);
}

fn unrotate(rotation: vec4f, v: vec3f) -> vec3f {
    return rotate(conjugate(rotation), v);
}

// `second` after `first`.
fn compose(second: vec4f, first: vec4f) -> vec4f {
    return vec4f(
        second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz),
        second.w * first.w - dot(second.xyz, first.xyz),
    );
}

fn rotation_matrix(rotation: vec4f) -> mat3x3f {
    return mat3x3f(
        rotate(rotation, vec3f(1.0, 0.0, 0.0)),
        rotate(rotation, vec3f(0.0, 1.0, 0.0)),
        rotate(rotation, vec3f(0.0, 0.0, 1.0)),
    );
}

// The rotation about `turn` by its length. WGSL's sine has only 11 bits, so this squares a series.
fn rotation_by(turn: vec3f) -> vec4f {
    var half = turn / 2.0;
    var squarings = 0u;
    for (; squarings < 24u && dot(half, half) > 0.25; squarings++) {
        half /= 2.0;
    }
    let x = dot(half, half);
    let sine = 1.0 - x / 6.0 * (1.0 - x / 20.0 * (1.0 - x / 42.0));
    var rotation = vec4f(half * sine, 1.0 - x / 2.0 * (1.0 - x / 12.0 * (1.0 - x / 30.0 * (1.0 - x / 56.0))));
    for (; squarings > 0u; squarings--) {
        rotation = compose(rotation, rotation);
    }
    return rotation;
}
