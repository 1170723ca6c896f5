// Where bindings put their vertices.

import package::lib::quaternion::rotate;
import package::cloth::mount::{Binding, Mount, place, travel};

@group(0) @binding(10) var<storage, read> mounts: array<Mount>;
@group(0) @binding(11) var<storage, read> bindings: array<Binding>;

struct BoundPoint {
    position: vec3f,
    travel: vec3f,
    normal: vec3f,
}

// At the first of two shares of the step, as seen from `origin`, and its travel until the second.
fn bound_point(binding: Binding, shares: vec2f, origin: vec3f) -> BoundPoint {
    var point = BoundPoint();
    for (var k = 0u; k < 4u; k++) {
        let weight = binding.weights[k];
        if weight > 0.0 {
            let mount = mounts[binding.carriers[k]];
            point.position += weight * place(mount, shares.x, binding.position, origin);
            point.travel += weight * travel(mount, shares, binding.position);
            point.normal += weight * rotate(mount.end.rotation, binding.normal);
        }
    }
    return point;
}
