// Where a body is drawn: between the last two steps, and in the user's units.

import package::render::stage::stage;
import package::rigid::body::Pose;

// From the bodies' units to the user's.
struct BodyFrame {
    origin: vec3f,
    length: f32,
}

fn shown_pose(frame: BodyFrame, before: Pose, after: Pose) -> Pose {
    let nearer = select(after.rotation, -after.rotation, dot(before.rotation, after.rotation) < 0.0);
    let position = mix(before.position, after.position, stage.blend);
    return Pose(frame.origin + frame.length * position, normalize(mix(before.rotation, nearer, stage.blend)));
}
