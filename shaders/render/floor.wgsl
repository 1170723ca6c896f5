// A level floor with a faint grid, out to where the haze hides it.

import package::render::stage::{project, shade, stage};

struct FloorPlan {
    height: f32,
    spacing: f32,
}

struct FloorPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

@group(1) @binding(0) var<uniform> plan: FloorPlan;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> FloorPoint {
    let corner = vec2f(f32(index == 1u), f32(index == 2u)) * 3.0 - 1.0;
    let level = stage.eye.zx + corner * 20.0 * stage.distance;
    let position = vec3f(level.y, plan.height, level.x);
    return FloorPoint(project(position), position);
}

@fragment
fn fragment(point: FloorPoint) -> @location(0) vec4f {
    let cell = point.position.xz / plan.spacing;
    let pixel = fwidth(cell);
    let lines = saturate(1.0 - abs(fract(cell + 0.5) - 0.5) / pixel) * saturate(1.0 - 6.0 * pixel);
    return shade(point.position, vec3f(0.0, 1.0, 0.0), vec3f(0.05, 0.056, 0.072) * (1.0 + 0.5 * max(lines.x, lines.y)), 0.0);
}
