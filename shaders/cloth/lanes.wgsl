// What a substep needs of each vertex. A lane is one vector for every vertex, so that neighbouring threads read
// neighbouring memory: vertex i's is `lanes[LANE * count + i]`.

// The acceleration by all that is slow, and in w the rate at which air and damping resist a change of velocity.
const SLOW = 0u;
// The threads' and SURFACE's acceleration smoothed over time, less SURFACE.
const EASED = 1u;
// The acceleration by bending and air.
const SURFACE = 2u;
// A moving ball that the vertex stays in, with its radius in w: a pin, a tether, a maximum distance or the pointer.
const LEASH = 3u;
// With the backstop's speed in w.
const LEASH_VELOCITY = 4u;
// A plane: its normal and its offset.
const BACKSTOP = 5u;

// Resident cloths need none of these.
// The displacement in this stage. Adding substeps to the position itself would round slow motion away.
const MOVED = 6u;
// What a vertex shows to the others, in two lanes each, for even and odd substeps: its position a little ahead with
// its mass, and its velocity with `tag_of`.
const PROBE = 7u;
const PROBE_VELOCITY = 9u;

// Only where cloth pushes bodies, a lane for each contact: its impulse in this round, and in w the number of
// substeps in which it pushed.
const IMPULSE = 11u;

@group(0) @binding(9) var<storage, read_write> lanes: array<vec4f>;

// `touching` is the number of vertices that it touches.
fn tag_of(cloth: u32, touching: u32) -> f32 {
    return f32((cloth << 4u) | touching);
}
