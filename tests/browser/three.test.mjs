// These also pin the one internal of three.js that the adapter uses: see www/src/three/storage.ts.

/* global World, stage */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, MOVER, needsData, open } from "./support/harness.mjs";

/** Gives the page `stage(world)`: a scene seen from +z at 8 pixels a unit, and what is lit in it. */
async function openStage() {
  const page = await open();
  await page.evaluate(async () => {
    const THREE = (window.THREE = await import("three/webgpu"));
    Object.assign(window, await import("orbweft/three"));
    window.stage = async (world) => {
      const renderer = await new THREE.WebGPURenderer({ device: world.device }).init();
      const [scene, target] = [new THREE.Scene(), new THREE.RenderTarget(64, 64)];
      const camera = new THREE.OrthographicCamera(-4, 4, 4, -4, -10, 10);
      scene.add(new THREE.DirectionalLight("white", 3).translateZ(5).translateY(-1));
      renderer.setRenderTarget(target);
      const look = async () => {
        const mapAsync = GPUBuffer.prototype.mapAsync;
        GPUBuffer.prototype.mapAsync = () => console.error("drawing read a buffer back");
        renderer.render(scene, camera);
        GPUBuffer.prototype.mapAsync = mapAsync;
        const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 64);
        const lit = [...Array(64 * 64).keys()].filter((pixel) => pixels[4 * pixel] > 100);
        const mean = (along) => lit.reduce((sum, pixel) => sum + along(pixel) + 0.5, 0) / lit.length / 8 - 4;
        return { area: lit.length / 64, x: mean((pixel) => pixel % 64), y: -mean((pixel) => pixel >> 6) };
      };
      return { scene, renderer, look };
    };
  });
  return page;
}

test("particles are drawn from the simulation's buffers, at odd and even steps", async () => {
  const page = await openStage();
  const { seen, stepAfterwards } = await page.evaluate(
    async (description) => {
      const world = await World.create(description);
      const { scene, renderer, look } = await stage(world);
      const points = new window.ParticlePoints(world);
      scene.add(points);
      const seen = [];
      for (; world.steps < 4; world.step()) seen.push(await look());
      points.material.dispose();
      points.geometry.dispose();
      renderer.dispose();
      return { seen, stepAfterwards: (await world.particles.read()).step };
    },
    { ...MOVER, dt: 10 },
  );
  seen.forEach(({ x, y }, step) => [assertNear(x, step, 0.1), assertNear(y, 1.8, 0.1)]);
  assert.equal(stepAfterwards, 4);
});

test("bodies are drawn as lit instances that turn, and that come and go", async () => {
  const page = await openStage();
  const [start, turned, grown, meshes] = await page.evaluate(async () => {
    const plank = { shape: { box: [2, 1, 0.5] }, position: [-1, 2, 0], motion: "kinematic" };
    const bodies = [{ ...plank, velocity: [1, 0, 0], angularVelocity: [0, Math.PI / 2, 0] }];
    const world = await World.create({ version: 1, dt: 0.1, bodies });
    const { scene, look } = await stage(world);
    scene.add(new window.BodyInstances(world, new window.THREE.MeshLambertNodeMaterial()));
    const seen = [await look()];
    world.step(10);
    seen.push(await look());
    scene.children[1].add(new window.THREE.Group());
    world.bodies.remove(0);
    for (let count = 0; count < 300; count++) world.bodies.add({ ...plank, position: [2, -1, 0] });
    return [...seen, await look(), scene.children[1].children.length];
  });
  assert.equal(meshes, 2, "one mesh, and the group that was added");
  assert.deepEqual(
    [start, turned, grown],
    [
      { area: 2, x: -1, y: 2 },
      { area: 0.5, x: 0, y: 2 },
      { area: 2, x: 2, y: -1 },
    ],
  );
});

test("a cloth is drawn where it is, and lit by its own normals", async () => {
  const page = await openStage();
  const seen = await page.evaluate(async () => {
    const grid = { size: [2, 3], vertices: [3, 3] };
    const cloths = [-2, 1].map((x) => ({
      mesh: { grid },
      position: [x, 0, 0],
      rotation: [1, 0, 0, 1],
      velocity: [0, 10, 0],
      selfCollision: false,
    }));
    const world = await World.create({ version: 1, dt: 0.05, cloths });
    const { scene, look } = await stage(world);
    scene.add(new window.ClothMesh(world, 1));
    const before = await look();
    world.step(2);
    return [before, await look()];
  });
  seen.forEach(({ area, x, y }, moves) => [assertNear(area, 6, 0.3), assertNear(x, 1, 0.1), assertNear(y, moves, 0.1)]);
});

test("a SkinnedMesh drives the cloth that it wears", needsData, async () => {
  const page = await openStage();
  const [before, after] = await page.evaluate(async () => {
    const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
    const model = (await new GLTFLoader().loadAsync("/data/CesiumMan.glb")).scene;
    const cape = { mesh: { grid: { size: [0.2, 0.2], vertices: [3, 3] } }, position: [0, 1, -0.5], pins: [0] };
    const figures = [{ file: "/data/CesiumMan.glb" }];
    const world = await World.create({ version: 1, dt: 0.02, figures, cloths: [{ ...cape, follow: { bone: 0 } }] });
    const driver = new window.SkinDriver(world, model.getObjectByProperty("isSkinnedMesh", true));
    const pinAfter = async (move) => {
      move();
      driver.update();
      world.step();
      return [...(await world.cloths.read()).positions.slice(0, 3)];
    };
    return [await pinAfter(() => {}), await pinAfter(() => model.translateY(0.05))];
  });
  [-0.1, 1, -0.6].forEach((expected, axis) => assertNear(before[axis], expected, 0.1));
  [0, 0.05, 0].forEach((expected, axis) => assertNear(after[axis] - before[axis], expected, 1e-4));
});
