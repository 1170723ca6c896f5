// Stretch and shear: a triangle of woven threads, after Baraff and Witkin, "Large steps in cloth simulation".

import package::cloth::state::Weave;

// The rest shape of a corner. Equal ones are stored once, so a grid has only a few.
struct Cut {
    // The warp and weft are these multiples of the edges to the next and last vertices.
    next: vec2f,
    last: vec2f,
    // Times the area: the material's stiffness, and the most that a substep can bear, which enforces the limits.
    stiffness: f32,
    stiffest: f32,
}

// The force on a corner's own vertex.
fn membrane_force(cut: Cut, weave: Weave, to_next: vec3f, to_last: vec3f) -> vec3f {
    let warp = to_next * cut.next.x + to_last * cut.last.x;
    let weft = to_next * cut.next.y + to_last * cut.last.y;
    let squares = max(vec2f(dot(warp, warp), dot(weft, weft)), vec2f(1e-12));
    let inverse = inverseSqrt(squares);
    let strain = squares * inverse - 1.0;
    let shrink = min(inverse, vec2f(1.0));
    let cosine = dot(warp, weft) * shrink.x * shrink.y;

    // Sheared or taut threads stiffen one another's directions. Easing off as they do keeps any shape stable.
    let stiffest = cut.stiffest / max(1.0, 2.8 + abs(cosine) - shrink.x - shrink.y);
    let stiffness = min(cut.stiffness, stiffest);
    let allowed = clamp(strain, vec2f(-weave.compression_limit), vec2f(weave.stretch_limit));
    let tension = (stiffness * max(allowed, allowed * weave.compression) + stiffest * (strain - allowed)) * inverse;
    let shear = stiffness * weave.shear * cosine * shrink.x * shrink.y;

    let own = cut.next + cut.last;
    let pull = tension * own + shear * own.yx;
    return warp * pull.x + weft * pull.y;
}
