// The camera, the sun and its shadows, for every solid drawing.
//
// A drawing has the entry points `vertex` and `fragment`, and its own resources in group 1. The first places its
// vertex with `project`, and the second returns `shade`. Positions are in the user's units.

struct StageView {
    // The sun's own while shadows are cast.
    to_clip: mat4x4f,
    to_shadow: mat4x4f,
    eye: vec3f,
    // From the eye to the camera's target.
    distance: f32,
    forward: vec3f,
    // How far the picture lies from the previous step to the current one.
    blend: f32,
    background: vec3f,
    // The width of a shadow texel in the world.
    shadow_texel: f32,
    // Towards the sun.
    sun: vec3f,
}

@group(0) @binding(0) var<uniform> stage: StageView;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

fn project(position: vec3f) -> vec4f {
    return stage.to_clip * vec4f(position, 1.0);
}

fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    // Looking from a little off the surface keeps it from shading itself.
    let at = (stage.to_shadow * vec4f(position + (2.5 * normal + stage.sun) * stage.shadow_texel, 1.0)).xyz;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var lit = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let uv = at.xy * vec2f(0.5, -0.5) + 0.5 + (vec2f(vec2i(tap % 2, tap / 2)) - 0.5) * 1.4 * texel;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv, at.z) / 4.0;
    }
    return mix(lit, 1.0, smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y))));
}

// Lights a surface of a linear `color`, with `gloss` from 0 to 1. The normal must face the eye's side.
fn shade(position: vec3f, outward: vec3f, color: vec3f, gloss: f32) -> vec4f {
    let normal = normalize(outward);
    let to_eye = normalize(stage.eye - position);
    let sun = vec3f(1.05, 0.95, 0.8) * saturate(dot(normal, stage.sun)) * sunlight(position, normal);
    let sky = mix(vec3f(0.11, 0.095, 0.09), vec3f(0.26, 0.32, 0.44), 0.5 + 0.5 * normal.y);
    let facing = saturate(dot(normal, to_eye));
    let highlight = pow(max(dot(normal, normalize(stage.sun + to_eye)), 1e-4), exp2(3.0 + 5.0 * gloss));
    let rim = pow(1.0001 - facing, 4.0);
    let lit = color * (sun + sky + 0.14 * facing) + gloss * (highlight * sun + 0.5 * rim * sky);

    let depth = dot(position - stage.eye, stage.forward) / stage.distance;
    // The fourth channel, the reciprocal of depth, lets the surface hide the particles behind it.
    return vec4f(mix(lit, stage.background, smoothstep(1.3, 5.0, depth)), 1.0 / max(depth, 1e-3));
}
