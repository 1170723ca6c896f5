"""Times Dimforge Nexus, at its default settings, on the scene of `orbweft bench pile-100k`. Needs a Vulkan GPU.

pip install dimforge-nexus3d==0.3.0 numpy
"""

import itertools
import os
import time

import nexus3d as nx
import numpy as np

STEPS, STEPS_PER_READ = 600, 20

viewer = nx.NexusViewer(64, 64, headless=True)
viewer.init_backend()
pipeline = nx.NexusPipeline()
pipeline.preload_pipelines(viewer)
state = nx.NexusState()


def add(body, shape, position):
    state.insert_rigid_body(body.translation(nx.Vec3(*position)).build(), shape.build(), nx.RbdCoupling.NONE)


add(nx.RigidBodyBuilder.fixed(), nx.ColliderBuilder.cuboid(42, 1, 42), (0, -1, 0))
for side in (-41, 41):
    add(nx.RigidBodyBuilder.fixed(), nx.ColliderBuilder.cuboid(1, 40, 42), (side, 40, 0))
    add(nx.RigidBodyBuilder.fixed(), nx.ColliderBuilder.cuboid(42, 40, 1), (0, 40, side))

octahedron = np.concatenate([np.diag([0.7, 0.6, 0.65]), -np.diag([0.7, 0.6, 0.65])]).tolist()
shapes = [
    nx.ColliderBuilder.ball(0.5),
    nx.ColliderBuilder.capsule_y(0.35, 0.3),
    nx.ColliderBuilder.cuboid(0.45, 0.35, 0.4),
    nx.ColliderBuilder.convex_hull(octahedron),
]
random = np.random.default_rng(1)
for (layer, shape), y, z, x in itertools.product(enumerate(shapes), range(10), range(50), range(50)):
    place = random.uniform(-0.04, 0.04, 3) + (1.56 * x - 38.2, 1 + 1.5 * layer + 6 * y, 1.56 * z - 38.2)
    add(nx.RigidBodyBuilder.dynamic().rotation(nx.Vec3(*random.uniform(-2, 2, 3))), shape, place)
state.finalize(viewer)

times = []
for _ in range(STEPS // STEPS_PER_READ):
    start = time.perf_counter()
    for _ in range(STEPS_PER_READ):
        pipeline.simulate(viewer, state)
    positions = np.asarray(state.read_body_poses(viewer)[0])
    times.append((time.perf_counter() - start) / STEPS_PER_READ)
escaped = np.count_nonzero((positions[:, 1] < -1) | (np.abs(positions[:, ::2]).max(axis=1) > 41))
height = np.quantile(positions[:, 1], 0.99)
print(f"pile-100k: {np.median(times) * 1e3:.2f} ms, escaped {escaped}, height {height:.2f} m", flush=True)
os._exit(0)  # Nexus can abort while the interpreter shuts down.
