// A joint as six rows: five that are locked or unused, and one for the coordinate that may be free.

import package::lib::quaternion::{compose, conjugate, rotate, rotation_matrix};
import package::rigid::joint::{BALL, GRAB, HINGE, JointSettings, SLIDER, SPRING, WELD};

const FREE_ROW = 5u;

// The rate of the row's coordinate is each part times the matching velocity. An unused row is all zeros.
struct Row {
    // For the second body's velocity less the first's.
    linear: vec3f,
    value: f32,
    first_angular: vec3f,
    second_angular: vec3f,
}

// One end of a joint, in the world's axes.
struct JointEnd {
    frame: vec4f,
    // From the centre of mass to the anchor.
    arm: vec3f,
}

fn linear_row(first: JointEnd, second: JointEnd, gap: vec3f, along: vec3f) -> Row {
    return Row(along, dot(gap, along), -cross(first.arm + gap, along), cross(second.arm, along));
}

fn angular_row(about: vec3f, angle: f32) -> Row {
    return Row(vec3f(), angle, -about, about);
}

fn direction_or(v: vec3f, otherwise: vec3f) -> vec3f {
    return select(otherwise, v * inverseSqrt(max(dot(v, v), 1e-20)), dot(v, v) > 1e-20);
}

// `gap` leads from the first anchor to the second.
fn joint_rows(joint: JointSettings, first: JointEnd, second: JointEnd, gap: vec3f) -> array<Row, 6> {
    let axes = rotation_matrix(first.frame);
    var rows = array<Row, 6>();
    if joint.kind == SPRING {
        rows[FREE_ROW] = linear_row(first, second, gap, direction_or(gap, axes[0]));
        return rows;
    }
    let relative = compose(conjugate(first.frame), second.frame);
    let turn = select(relative, -relative, relative.w < 0.0);
    let second_axis = rotate(second.frame, vec3f(1.0, 0.0, 0.0));
    let swing = cross(axes[0], second_axis);
    rows[0] = linear_row(first, second, gap, axes[1]);
    rows[1] = linear_row(first, second, gap, axes[2]);
    rows[4] = linear_row(first, second, gap, axes[0]);
    switch joint.kind {
        case HINGE, SLIDER, WELD: {
            rows[2] = angular_row(axes[1], dot(swing, axes[1]));
            rows[3] = angular_row(axes[2], dot(swing, axes[2]));
            rows[FREE_ROW] = angular_row(axes[0], 2.0 * atan2(turn.x, max(turn.w, 1e-10)));
        }
        case BALL: {
            rows[FREE_ROW] = angular_row(direction_or(swing, axes[1]), atan2(length(swing), dot(axes[0], second_axis)));
        }
        case GRAB, default: {}
    }
    if joint.kind == SLIDER {
        let slide = rows[4];
        rows[4] = rows[FREE_ROW];
        rows[FREE_ROW] = slide;
    }
    return rows;
}
