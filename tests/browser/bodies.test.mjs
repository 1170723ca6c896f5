/* global World, sim */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, element, open, settle } from "./support/harness.mjs";

const GROUND = {
  version: 1,
  dt: 1 / 60,
  gravity: [0, -10, 0],
  bodies: [{ name: "ground", shape: { plane: [0, 1, 0] }, motion: "fixed" }],
};

test("bodies that are added while running land, report it, and are found by rays", async () => {
  const page = await open();
  const { state, events, hits, ball } = await page.evaluate(async (scene) => {
    const world = await World.create(scene);
    world.step(2);
    world.bodies.addMany({ shape: { box: [1, 1, 1] } }, new Float32Array([0, 0.6, 0, 0, 1.7, 0]));
    const ball = world.bodies.add({ shape: { sphere: 0.25 }, position: new Float64Array([3, 1, 0]), events: true });
    world.step(40);
    const rays = world.bodies.castRays([0, 9, 0, 3, 9, 0], [0, -1, 0], 8);
    const [state, events, hits] = await Promise.all([world.bodies.read(), world.bodies.takeEvents(), rays]);
    return { state, events, hits, ball };
  }, GROUND);
  assert.equal(state.step, 42);
  [0, 0.5, 1.5, 0.25].forEach((height, body) => assertNear(state.positions[3 * body + 1], height, 0.005));
  assert.deepEqual(
    events.map(({ bodies, began }) => [...bodies, began]),
    [[0, ball, true]],
  );
  assert.deepEqual([...hits.bodies], [2, -1]);
  assertNear(hits.distances[0], 7, 0.01);
});

test("pushes, poses and joints take handles singly or in arrays", async () => {
  const page = await open();
  const state = await page.evaluate(async () => {
    const world = await World.create({ version: 1, dt: 0.01 });
    const balls = world.bodies.addMany({ shape: { sphere: 0.5 }, mass: 2 }, [0, 0, 0, 0, 5, 0, 0, 10, 0]);
    world.bodies.applyImpulse(balls.subarray(0, 2), [2, 0, 0, 4, 0, 0]);
    world.bodies.applyForce(balls[0], [0, 0, 600]);
    world.bodies.setPose(balls[2], [0, 20, 0]);
    const hinge = world.joints.add({ kind: "hinge", bodies: [balls[2]], axis: [0, 1, 0] });
    world.joints.setMotor(hinge, { speed: 4 });
    world.step(10);
    return world.bodies.read();
  });
  [1, 0, 3, 2, 0, 0].forEach((speed, index) => assertNear(state.velocities[index], speed, 1e-5));
  assertNear(state.positions[7], 20, 1e-4);
  assertNear(state.angularVelocities[7], 4, 1e-3);
});

test("a stale handle or a bad argument is an error that changes nothing, and the world goes on", async () => {
  const page = await open();
  const { errors, poses } = await page.evaluate(async (scene) => {
    const world = await World.create(scene);
    const ball = { shape: { sphere: 1 }, position: [0, 9, 0] };
    const old = world.bodies.add(ball);
    world.bodies.remove(old);
    world.step();
    const fresh = world.bodies.add(ball);
    const mistakes = [
      () => world.bodies.remove([fresh, old]),
      () => world.bodies.setVelocity(fresh, [1, 2]),
      () => world.bodies.setPose(0.5, [0, 0, 0]),
      () => world.bodies.add({ ...ball, mass: NaN }),
      () => world.bodies.addMany(ball, [0, 0, 0], [0, 0, 0, 0]),
      () => world.joints.add({ kind: "ball", bodies: ["ground", old] }),
    ];
    const errors = await Promise.all(mistakes.map((call) => (async () => call())().catch((error) => error.message)));
    world.step(6);
    return { errors, poses: await world.bodies.readPoses() };
  }, GROUND);
  [/removed/, /needs 3 numbers/, /not a handle/, /mass/, /rotation/, /joint.bodies.*removed/].forEach((cause, index) =>
    assert.match(errors[index], cause),
  );
  assert.deepEqual([...poses.handles], [0, 2 ** 24 + 1]);
  assertNear(poses.positions[4], 8.95, 1e-4);
});

test("the mouse drags a body", async () => {
  const ball = { shape: { sphere: 1 } };
  const view = { target: [0, 0, 0], distance: 10, azimuth: 0, elevation: 0 };
  const page = await open(element({ version: 1, dt: 1 / 60, bodies: [ball], view }));
  await settle(page);
  await page.mouse.move(240, 135);
  await page.mouse.down();
  await page.evaluate(async () => {
    for (const until = sim.world.steps + 10; sim.world.steps < until;) await new Promise(requestAnimationFrame);
  });
  await page.mouse.move(340, 135, { steps: 5 });
  const [x, y] = await page.evaluate(async () => {
    for (const until = sim.world.steps + 60; sim.world.steps < until;) await new Promise(requestAnimationFrame);
    return [...(await sim.world.bodies.read()).positions];
  });
  assert.ok(x > 1 && Math.abs(y) < 0.2, `the ball is at ${x}, ${y}`);
});

test("a stale joint stops a call before it removes any", async () => {
  const page = await open();
  const errors = await page.evaluate(async (scene) => {
    const { bodies, joints } = await World.create(scene);
    const joint = joints.add({ kind: "fixed", bodies: [bodies.add({ shape: { sphere: 1 } })] });
    const remove = (handles) =>
      Promise.resolve()
        .then(() => joints.remove(handles))
        .catch(String);
    return [await remove([joint, 999]), await remove([joint, joint]), await remove(joint)];
  }, GROUND);
  assert.match(errors.join("|"), /^[^|]*joint 999: is not in this world\|\|[^|]*was removed$/);
});
