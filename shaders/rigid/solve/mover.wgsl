// A body as the solver sees it. Its inertia and its contacts' arms stay as they were at the start of the step.

// Values of `Mover.state`. A body that is not dynamic, or that nothing holds, is free.
const FREE = 0u;
const HELD = 1u;
const ASLEEP = 2u;

// What a pass does with each constraint (Catto, "Solver2D", 2024). The first applies the last step's impulses.
const WARM = 0u;
// Softly removes the error in position as well as in velocity.
const PUSH = 1u;
// Takes back the velocity that pushing gave.
const RELAX = 2u;
// Relaxes for the last time, with restitution.
const REBOUND = 3u;

struct Mover {
    linear: vec3f,
    inverse_mass: f32,
    angular: vec3f,
    // For a hub, the number of pieces into which its mass is split.
    pieces: f32,
    // How far it has moved and turned in this step.
    shift: vec3f,
    state: u32,
    turn: vec3f,
    // The inverse inertia in the world's axes: xx, yy, zz and yz, zx, xy.
    diagonal: vec3f,
    products: vec3f,
}

// A mover's velocity without the impulses of its constraints in this substep.
struct Unheld {
    linear: vec3f,
    angular: vec3f,
}

// A spring and damper, as the three factors of an implicit step.
struct Softness {
    rate: f32,
    mass_scale: f32,
    impulse_scale: f32,
    substep: f32,
}

fn spin_of(mover: Mover, impulse: vec3f) -> vec3f {
    return mover.diagonal * impulse + mover.products.zxy * impulse.yzx + mover.products.yzx * impulse.zxy;
}

fn apply_impulse(mover: ptr<function, Mover>, linear: vec3f, angular: vec3f) {
    (*mover).linear += (*mover).inverse_mass * linear;
    (*mover).angular += spin_of(*mover, angular);
}

// The new impulse of a constraint that may only push. A gap may close within the substep, but no further.
fn push_apart(impulse: f32, speed: f32, gap: f32, mass: f32, softness: Softness, fastest: f32) -> f32 {
    if gap > 0.0 {
        return max(impulse - mass * (speed + gap / softness.substep), 0.0);
    }
    let wanted = softness.mass_scale * (speed + max(softness.rate * gap, -fastest));
    return max(impulse - mass * wanted - softness.impulse_scale * impulse, 0.0);
}
