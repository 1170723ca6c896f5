// Bodies that touch or are joined form an island, which sleeps and wakes as one.

import package::rigid::body::Velocity;
import package::rigid::graph::node::join_islands;

@group(0) @binding(9) var<storage, read_write> velocities: array<Velocity>;

// A body that is not dynamic is in no island, but wakes those that it meets while it moves.
fn link_bodies(bodies: vec2u, is_dynamic: vec2<bool>) {
    if all(is_dynamic) {
        join_islands(bodies);
    } else if velocities[select(bodies.x, bodies.y, is_dynamic.x)].still == 0u {
        velocities[select(bodies.y, bodies.x, is_dynamic.x)].calm = 0u;
    }
}
