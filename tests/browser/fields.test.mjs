/* global World */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, open } from "./support/harness.mjs";

const SLOPE = { counts: [2, 2, 2], spacing: 8, values: [0, 0, 0, 0, 8, 8, 8, 8] };
const SCENE = {
  version: 1,
  dt: 0.1,
  forces: [{ acceleration: "vec3f(0, time, 0)" }],
  particles: [{ points: [{ mass: 2 }], couples: { height: 3 } }],
  bodies: [{ motion: "fixed", fields: [{ key: "height", potential: SLOPE }] }],
  densityMaps: [{ size: [8, 8, 8], spacing: 2 }],
};

test("a page reads the forces of grids, and the density of particles", async () => {
  const page = await open();
  const { fields, particles, density, dx } = await page.evaluate(async (scene) => {
    const world = await World.create(scene);
    world.step(10);
    const [fields, particles] = await Promise.all([world.fields.read(), world.particles.read()]);
    return { fields, particles, density: await world.fields.readDensity(), dx: await world.fields.readDensityDx() };
  }, SCENE);
  assertNear(fields.forces[0], 3, 1e-5);
  assertNear(fields.energy, 3 * 3.25, 1e-5);
  assertNear(particles.accelerations[1], 1, 1e-5);
  assertNear(8 * density.values.reduce((sum, value) => sum + value), 1, 1e-5);
  assert.match(dx, /^object 1 class gridpositions counts 4 4 4\n/);
});

test("a mistake in a force is shown in the user's own text", async () => {
  const page = await open();
  const scene = { ...SCENE, forces: [{ acceleration: "-k * position" }] };
  const message = await page.evaluate((scene) => World.create(scene).catch((error) => error.message), scene);
  assert.match(message, /forces\[0\]\.acceleration: `k` is unknown.*-▶k \* position/);
});
