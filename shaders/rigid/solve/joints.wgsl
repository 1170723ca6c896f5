// One pass over the joints of some colours. A joint's rows are solved together, by an LDLᵀ factorisation that leaves
// the free row last. So its spring, motor and limits see the mass that the locked rows leave, however long the lever.

import package::lib::grid::thread_index;
import package::lib::progress::is_halted;
import package::lib::quaternion::{compose, rotate, rotation_by};
import package::rigid::body::Pose;
import package::rigid::joint::{FREE_SIGNS, GRAB, HINGE, JointSettings, JointState, WORLD};
import package::rigid::solve::mover::{HELD, Mover, PUSH, RELAX, Softness, WARM, apply_impulse, push_apart, spin_of};
import package::rigid::solve::rows::{FREE_ROW, JointEnd, Row, joint_rows};
import package::shapes::shape::ENDLESS;

const THREADS = 64u;
const TURN = 6.2831853;
// A hinge that is so much further on than its spin explains has been given a new pose, and forgets its whole turns.
const JUMP = 0.5;

struct Params {
    softness: Softness,
    grab_softness: Softness,
    phase: u32,
    first_colour: u32,
    end_colour: u32,
    threads: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// The number of colours; where in this buffer each starts, and the last ends; then the joints of each.
@group(0) @binding(1) var<storage, read> order: array<u32>;
@group(0) @binding(2) var<storage, read> joints: array<JointSettings>;
@group(0) @binding(3) var<storage, read> poses: array<Pose>;
@group(0) @binding(4) var<storage, read_write> states: array<JointState>;
@group(0) @binding(5) var<storage, read_write> movers: array<Mover>;

var<private> joint: JointSettings;
var<private> state: JointState;
var<private> rows: array<Row, 6>;

fn end_of(side: u32, mover: Mover) -> JointEnd {
    let turn = select(mover.turn, vec3f(), mover.state == HELD);
    let rotation = compose(rotation_by(turn), poses[joint.bodies[side]].rotation);
    return JointEnd(compose(rotation, state.frames[side]), rotate(rotation, state.anchors[side].xyz));
}

// What the rows' impulses come to.
fn total_impulse() -> Row {
    var total = Row();
    for (var i = 0u; i <= FREE_ROW; i++) {
        let impulse = select(state.impulses[min(i, 4u)], dot(state.free_impulses, FREE_SIGNS), i == FREE_ROW);
        total.linear += rows[i].linear * impulse;
        total.first_angular += rows[i].first_angular * impulse;
        total.second_angular += rows[i].second_angular * impulse;
    }
    return total;
}

fn replace_impulse(a: ptr<function, Mover>, b: ptr<function, Mover>, old: Row, total: Row) {
    var change = total;
    change.linear -= old.linear;
    change.first_angular -= old.first_angular;
    change.second_angular -= old.second_angular;
    apply_impulse(a, -change.linear, change.first_angular);
    apply_impulse(b, change.linear, change.second_angular);
    state.linear += change.linear;
    state.first_angular += change.first_angular;
    state.second_angular += change.second_angular;
}

// Gives the change in the free row's impulse.
fn solve_free_row(start_speed: f32, mass: f32) -> f32 {
    let h = params.softness.substep;
    let value = rows[FREE_ROW].value;
    let old = state.free_impulses;
    var impulses = old;
    var speed = start_speed;
    if params.phase == PUSH {
        // Implicit only as far as its stiffness needs, since an implicit step damps.
        let stiff = joint.stiffness * h * h / mass;
        let resistance = h * (joint.damping + joint.stiffness * h * stiff / (0.25 + stiff));
        let stretch = value - select(joint.rest, state.anchors[1].w, joint.unset.z != 0u);
        impulses.x -= (old.x + h * joint.stiffness * stretch + resistance * speed) / (1.0 + resistance / mass);
        speed += (impulses.x - old.x) / mass;
    }
    impulses.y = clamp(old.y - mass * (speed - joint.motor_speed), -joint.motor_force * h, joint.motor_force * h);
    speed += (impulses.y - old.y) / mass;
    if joint.limits.x == joint.limits.y {
        let soft = params.softness;
        let error = speed + soft.rate * (value - joint.limits.x);
        impulses.z -= mass * soft.mass_scale * error + soft.impulse_scale * old.z;
    } else {
        impulses.z = push_apart(old.z, speed, value - joint.limits.x, mass, params.softness, ENDLESS);
        speed += (impulses.z - old.z) / mass;
        impulses.w = push_apart(old.w, -speed, joint.limits.y - value, mass, params.softness, ENDLESS);
    }
    state.free_impulses = impulses;
    return dot(impulses - old, FREE_SIGNS);
}

// A soft row yields to the motion that the whole joint gives. On a long lever, the rows' own parts nearly cancel.
fn solve_rows(a: Mover, b: Mover, soft: Softness, total: Row) {
    let given = motion_from(a, b, total);
    var lower = array<array<f32, 6>, 6>();
    var pivots = array<f32, 6>();
    var errors = array<f32, 6>();
    for (var i = 0u; i <= FREE_ROW; i++) {
        let row = rows[i];
        let moved = motion_from(a, b, row);
        errors[i] = along_row(row, Row(b.linear - a.linear, 0.0, a.angular, b.angular));
        if i < FREE_ROW {
            errors[i] = soft.mass_scale * (errors[i] + soft.rate * row.value) + soft.impulse_scale * along_row(row, given);
        }
        let own = along_row(row, moved);
        pivots[i] = own;
        for (var j = 0u; j < i; j++) {
            var coupling = along_row(rows[j], moved);
            for (var k = 0u; k < j; k++) {
                coupling -= lower[i][k] * lower[j][k] * pivots[k];
            }
            lower[i][j] = coupling / pivots[j];
            pivots[i] -= lower[i][j] * coupling;
            errors[i] -= lower[i][j] * errors[j];
        }
        pivots[i] = select(1.0, max(pivots[i], 1e-6 * own), own > 0.0);
    }
    var changes = array<f32, 6>();
    changes[FREE_ROW] = solve_free_row(errors[FREE_ROW], 1.0 / pivots[FREE_ROW]);
    for (var back = 1u; back <= FREE_ROW; back++) {
        let i = FREE_ROW - back;
        changes[i] = -errors[i] / pivots[i];
        for (var j = i + 1u; j <= FREE_ROW; j++) {
            changes[i] -= lower[j][i] * changes[j];
        }
        state.impulses[i] += changes[i];
    }
}

fn motion_from(a: Mover, b: Mover, impulse: Row) -> Row {
    let linear = impulse.linear * (a.inverse_mass + b.inverse_mass);
    return Row(linear, 0.0, spin_of(a, impulse.first_angular), spin_of(b, impulse.second_angular));
}

fn along_row(row: Row, motion: Row) -> f32 {
    return dot(row.linear, motion.linear) + dot(row.first_angular, motion.first_angular)
        + dot(row.second_angular, motion.second_angular);
}

// A hand is only so strong, or it would drag the body through walls.
fn limit_grab() {
    let size = length(vec3f(state.impulses[0], state.impulses[1], state.impulses[4]));
    let scale = min(1.0, joint.rest * params.softness.substep / max(size, 1e-30));
    for (var i = 0u; i < FREE_ROW; i++) {
        state.impulses[i] *= scale;
    }
}

fn solve(index: u32) {
    joint = joints[index];
    state = states[index];
    var a = Mover();
    var b = movers[joint.bodies.y];
    var first = JointEnd(joint.frame, vec3f());
    var first_centre = select(state.anchors[0].xyz, joint.first_anchor, joint.kind == GRAB);
    if joint.bodies.x != WORLD {
        a = movers[joint.bodies.x];
        first = end_of(0u, a);
        first_centre = poses[joint.bodies.x].position;
    }
    if (a.state != HELD && b.state != HELD) || (joint.kind == GRAB && params.phase >= RELAX) {
        return;
    }
    let second = end_of(1u, b);
    let gap = (poses[joint.bodies.y].position - first_centre) + (second.arm - first.arm) + (b.shift - a.shift);
    rows = joint_rows(joint, first, second, gap);
    if joint.kind == HINGE {
        // An angle that wrapped would let the hinge through a limit, and feed its spring for ever.
        let counted = rows[FREE_ROW].value + TURN * round((state.anchors[0].w - rows[FREE_ROW].value) / TURN);
        let has_jumped = abs(counted - state.anchors[0].w) > JUMP + 2.0 * distance(a.angular, b.angular) * params.softness.substep;
        rows[FREE_ROW].value = select(counted, rows[FREE_ROW].value, has_jumped);
        state.anchors[0].w = rows[FREE_ROW].value;
    }

    if params.phase == WARM {
        state.linear = vec3f();
        state.first_angular = vec3f();
        state.second_angular = vec3f();
    }
    // The rows have turned since the warm start's impulse was found. Aiming it again while relaxing would damp.
    let before = total_impulse();
    if params.phase <= PUSH {
        replace_impulse(&a, &b, Row(state.linear, 0.0, state.first_angular, state.second_angular), before);
    }
    if params.phase != WARM {
        var soft = params.softness;
        if joint.kind == GRAB {
            soft = params.grab_softness;
        }
        solve_rows(a, b, soft, before);
        if joint.kind == GRAB {
            limit_grab();
        }
        replace_impulse(&a, &b, before, total_impulse());
    }
    states[index] = state;
    store_velocity(joint.bodies.x, a);
    store_velocity(joint.bodies.y, b);
}

fn store_velocity(body: u32, mover: Mover) {
    if mover.state == HELD {
        movers[body].linear = mover.linear;
        movers[body].angular = mover.angular;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if is_halted() {
        return;
    }
    for (var colour = params.first_colour; colour < min(params.end_colour, order[0]); colour++) {
        if colour > params.first_colour {
            storageBarrier();
        }
        for (var i = order[colour + 1u] + thread_index(id); i < order[colour + 2u]; i += params.threads) {
            solve(order[i]);
        }
    }
}
