// Cloths and figures: two-sided, textured, and for cloth lit through from behind.

import package::cloth::state::SurfaceVertex;
import package::render::stage::{project, shade, stage, sunlight};

// A corner of a mesh's triangle. A seam gives one vertex several places in the texture.
struct DrawnCorner {
    uv: vec2f,
    vertex: u32,
}

// One use of a mesh.
struct ClothLook {
    front: vec3f,
    first_vertex: u32,
    back: vec3f,
    gloss: f32,
    translucency: f32,
}

struct ClothFragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(flat) look: u32,
}

@group(1) @binding(0) var<storage, read> surface: array<SurfaceVertex>;
@group(1) @binding(1) var<storage, read> corners: array<DrawnCorner>;
@group(1) @binding(2) var<storage, read> looks: array<ClothLook>;
@group(1) @binding(3) var image: texture_2d<f32>;
@group(1) @binding(4) var image_sampler: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) look: u32) -> ClothFragment {
    let point = surface[looks[look].first_vertex + corners[index].vertex];
    return ClothFragment(project(point.position), point.position, point.normal, corners[index].uv, look);
}

@fragment
fn fragment(point: ClothFragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let look = looks[point.look];
    let color = textureSample(image, image_sampler, point.uv).rgb * select(look.back, look.front, is_front);
    // The triangle's own normal picks the side, and stands in where a mesh's winding is mixed.
    let facet = normalize(cross(dpdy(point.position), dpdx(point.position)));
    let normal = normalize(point.normal * select(-1.0, 1.0, dot(point.normal, facet) > 0.0) + 0.02 * facet);

    let through = look.translucency * saturate(-dot(normal, stage.sun)) * sunlight(point.position, -normal);
    // Fibres that stand off the surface catch the light at a grazing angle.
    let nap = pow(1.0 - saturate(dot(normal, normalize(stage.eye - point.position))), 3.0);
    return shade(point.position, normal, color * (1.0 + 0.5 * nap), look.gloss) + vec4f(color * through, 0.0);
}
