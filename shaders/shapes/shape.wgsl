// One convex piece or triangle mesh of a body.

const NO_SHAPE = 0u;
const SPHERE = 1u;
const CAPSULE = 2u;
const BOX = 3u;
const HULL = 4u;
// All that is below y = 0.
const PLANE = 5u;
const MESH = 6u;

// Further than anything in a scene, and safe to square.
const ENDLESS = 1e15;

struct Shape {
    // Its pose in the body's axes, from the body's centre of mass.
    rotation: vec4f,
    position: vec3f,
    kind: u32,
    // A sphere, capsule or box is all within `radius` of the box of these half extents. A hull or mesh is inside it.
    half: vec3f,
    radius: f32,
    // Where a hull or mesh starts in `geometry`.
    first: u32,
    vertex_count: u32,
    face_count: u32,
    // The distance from `position` to its farthest point.
    reach: f32,
}

@group(0) @binding(14) var<storage, read> geometry: array<vec4f>;
