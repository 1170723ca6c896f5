// Where two colliders touch or soon may. The first is the smaller, and never a plane or a mesh.

// Surfaces nearer than this share of the smaller shape's reach have a contact even at rest.
const SKIN = 0.025;

// Fields of `Contact.flags`. Each bit for the first body is followed by that for the second.
const POINT_COUNT = 7u;
// No other contact of this colour writes the body.
const OWNS_FIRST = 8u;
// The body is a hub: see `solve/hub.wgsl`.
const SHARES_FIRST = 32u;
const ROLES = 120u;
// The solver has pushed in this step.
const PRESSED = 128u;
// Events are wanted, and the last one said that it touches.
const REPORTED = 256u;
const TOUCHING = 512u;
// It goes on into the next step.
const CONTINUED = 1024u;
const COLOURED = 2048u;
const COLOUR_SHIFT = 16u;

struct Contact {
    // The two colliders, and where the triangle is if the second is a mesh.
    key: vec3u,
    // One more than the next contact of the same first collider.
    next: u32,
    bodies: vec2u,
    flags: u32,
    friction: f32,
    // From the second body to the first.
    normal: vec3f,
    restitution: f32,
    // From the first body's centre of mass to the second's.
    offset: vec3f,
    skin: f32,
    // What one substep gives the first body: at each point, along the surface, and about the normal.
    impulses: vec4f,
    drag: vec3f,
    twist: f32,
    // From the first body's centre of mass, with the gap at the start of the step in w.
    points: array<vec4f, 4>,
    // The speed with which each point will arrive.
    approach: vec4f,
}
