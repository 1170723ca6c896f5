// Where a body is drawn: between the last two steps, and in the user's units.

import package::render::stage::stage;
import package::rigid::body::Pose;

// From the bodies' units to the user's.
struct BodyFrame {
    origin: vec3f,
    length: f32,
}

fn shown_pose(frame: BodyFrame, before: Pose, after: Pose) -> Pose {
    let rotation = mix(before.rotation, after.rotation * select(1.0, -1.0, dot(before.rotation, after.rotation) < 0.0), stage.blend);
    return Pose(frame.origin + frame.length * mix(before.position, after.position, stage.blend), normalize(rotation));
}
