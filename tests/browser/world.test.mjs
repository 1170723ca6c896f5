/* global World, configure, benchmark */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, MOVER, needsData, open, routes, withoutWebGpu } from "./support/harness.mjs";

const CLUSTER = { version: 1, dt: 0.01, nbody: { softening: 0.05 }, particles: [{ plummer: { count: 300 } }] };

test("the figure-eight returns after one period, on the GPU and the CPU", async () => {
  const page = await open();
  for (const backend of ["webgpu", "cpu"]) {
    const [start, end] = await page.evaluate(async (backend) => {
      const world = await World.create("figure-eight.json", { backend });
      const start = world.particles.read();
      world.step(2000);
      return Promise.all([start, world.particles.read()]);
    }, backend);
    assert.deepEqual([start.step, end.step, end.positions.length], [0, 2000, 9]);
    end.positions.forEach((value, index) => assertNear(value, start.positions[index], 1e-4));
  }
});

test("galaxy.tipsy has its known mass and energies", needsData, async () => {
  const page = await open();
  const { mass, kinetic, potential } = await page.evaluate(async () => {
    const scene = {
      version: 1,
      dt: 0.01,
      nbody: { softening: 0.05, method: "direct" },
      particles: [{ file: "galaxy.tipsy" }],
    };
    return (await World.create(scene, { baseUrl: "/data/" })).readDiagnostics();
  });
  assertNear(mass / 97.27809, 1, 1e-5);
  assertNear(kinetic / 411.73272, 1, 1e-5);
  assertNear(potential / -826.36386, 1, 1e-5);
});

test("each read shows the step at which it was asked for, even after the world is destroyed", async () => {
  const page = await open();
  const { reads, late } = await page.evaluate(async (scene) => {
    const world = await World.create(scene);
    const reads = Array.from({ length: 20 }, () => (world.step(5), world.particles.readPositions()));
    world.destroy();
    const late = await (async () => world.step())().catch((error) => error.message);
    return { reads: await Promise.all(reads), late };
  }, MOVER);
  assert.equal(late, "world: it has been destroyed");
  reads.forEach(({ step, positions }, index) => {
    assert.equal(step, 5 * (index + 1));
    assertNear(positions[0], step / 1000, 1e-6);
  });
});

test("saved data loads again as it was, and a bare file's settings come as a scene", async () => {
  const page = await open();
  const [saved, loaded, dts] = await page.evaluate(async (scene) => {
    const world = await World.create(scene);
    world.step(3);
    const file = new File([await world.particles.readCsv()], "saved.csv");
    const bare = await World.create(file);
    const again = await World.create(bare.fittedScene, { files: [file] });
    return [(await world.particles.read()).positions, (await again.particles.read()).positions, [bare.dt, again.dt]];
  }, CLUSTER);
  assert.deepEqual(loaded, saved);
  assert.equal(dts[0], dts[1]);
});

test("bad input is refused with its cause and place, and the next world still works", async () => {
  const page = await open();
  const messages = await page.evaluate(async (scene) => {
    const particles = (set) => () => World.create({ version: 1, dt: 1, particles: [set] });
    const file = (name, contents) => () => World.create(new File([contents], name));
    const world = await World.create(scene);
    const attempts = [
      particles({ points: [{ mass: -1 }] }),
      particles({ points: [{ position: new Float32Array([0, NaN, 0]) }] }),
      particles({ points: [{}], dampng: 1 }),
      particles({ plummer: { count: 1e12 } }),
      particles({ file: "absent.csv" }),
      file("cut.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,0,0"),
      file("cut.tipsy", new Uint8Array(20)),
      () => World.create(),
      () => world.step(-1),
      () => world.set("gravty", 1),
      () => world.set("gravity", [0, 1]),
      () => benchmark("direct-5k"),
    ];
    const messages = [];
    for (const attempt of attempts)
      messages.push(await (async () => attempt())().then(String, (error) => error.message));
    world.step();
    return [...messages, `step ${(await world.particles.read()).step}`];
  }, MOVER);
  [
    /^particles\[0\]\.points\[0\].*mass/,
    /^particles\[0\]\.points\[0\]\.position.*NaN/,
    /^particles\[0\]\.dampng.*`damping`/,
    /^particles/,
    /absent\.csv.*404/,
    /^cut\.csv, line 3: truncated/,
    /^cut\.tipsy/,
    /^scene: /,
    /^steps: must be a whole number/,
    /^gravty: .*`gravity`/,
    /^gravity: must be/,
    /^direct-5k: there is no such case/,
    /^step 1$/,
  ].forEach((pattern, index) => assert.match(messages[index], pattern));
});

test("a parameter changes while the world runs", async () => {
  const page = await open();
  const { gravity, velocities } = await page.evaluate(async (scene) => {
    const world = await World.create(scene);
    world.step(7);
    world.set("gravity", [0, 0, 3]);
    world.step(100);
    return { gravity: world.get("gravity"), ...(await world.particles.read()) };
  }, MOVER);
  assert.deepEqual(gravity, [0, 0, 3]);
  [0.1, 0, 3].forEach((expected, axis) => assertNear(velocities[axis], expected, 1e-4));
});

test("a worker gets the same bits and the same picture, with an OffscreenCanvas or none", async () => {
  routes["/job.js"] = (_, response) =>
    response.writeHead(200, { "Content-Type": "text/javascript" }).end(`
      import { World } from "/node_modules/orbweft/dist/index.js";
      export async function run({ scene, canvas }) {
        const world = await World.create(scene);
        const view = canvas && (await world.createView(canvas));
        world.step(20);
        return [await world.particles.read(), view && (await view.read()).data];
      }
      if (!globalThis.document) onmessage = async ({ data }) => postMessage(await run(data).catch(String));`);
  const page = await open();
  const [here, there, headless] = await page.evaluate(async (scene) => {
    const worker = new Worker("/job.js", { type: "module" });
    const ask = (canvas) => {
      worker.postMessage({ scene, canvas }, canvas ? [canvas] : []);
      return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
    };
    const canvas = () => Object.assign(document.createElement("canvas"), { width: 80, height: 60 });
    const { run } = await import("/job.js");
    return [await run({ scene, canvas: canvas() }), await ask(canvas().transferControlToOffscreen()), await ask()];
  }, CLUSTER);
  assert.deepEqual(there, here);
  assert.deepEqual(headless[0], here[0]);
  assert.ok(here[1].filter((value) => value > 150 && value < 255).length > 20);
});

test("a scene compiles only the kernels that it uses", async () => {
  const page = await open();
  const labels = await page.evaluate(async (scene) => {
    const [labels, create] = [[], GPUDevice.prototype.createShaderModule];
    GPUDevice.prototype.createShaderModule = function (module) {
      labels.push(module.label);
      return create.call(this, module);
    };
    (await World.create(scene)).step();
    return labels;
  }, CLUSTER);
  assert.ok(labels.includes("nbody_direct"));
  assert.deepEqual(
    labels.filter((label) => !/^(particles_|nbody_direct)/.test(label)),
    [],
  );
});

test("a step's kernels are compiled in the background, before the first step", async () => {
  const page = await open();
  const blocking = await page.evaluate(async () => {
    const world = await World.create({ version: 1, dt: 0.01, bodies: [{ shape: { sphere: 1 }, velocity: [1, 0, 0] }] });
    const [labels, create] = [[], GPUDevice.prototype.createComputePipeline];
    GPUDevice.prototype.createComputePipeline = function (pipeline) {
      labels.push(pipeline.label);
      return create.call(this, pipeline);
    };
    world.step();
    await world.idle();
    return labels;
  });
  assert.deepEqual(blocking, []);
});

test("the wasm can be served from elsewhere", async () => {
  const page = await open("", { before: withoutWebGpu });
  const outcomes = await page.evaluate(async (scene) => {
    const from = (wasmUrl) => (configure({ wasmUrl }), World.create(scene).then((world) => world.dt, String));
    return [await from("/absent.wasm"), await from("/some/base/orbweft.wasm")];
  }, MOVER);
  assert.match(outcomes[0], /absent\.wasm.*404/);
  assert.equal(outcomes[1], MOVER.dt);
});

test("a canvas that the page shrinks is given its size again", async () => {
  const page = await open();
  const width = await page.evaluate(async (scene) => {
    const [world, canvas] = [await World.create(scene), new OffscreenCanvas(64, 64)];
    const view = await world.createView(canvas);
    view.frame(0);
    await world.idle();
    canvas.width = canvas.height = 32;
    await view.read();
    await world.idle();
    return canvas.width;
  }, MOVER);
  assert.equal(width, 64);
});

test("a scene may be a Blob or be checked as an object, and an argument of the wrong kind is named", async () => {
  const page = await open();
  const [files, ...errors] = await page.evaluate(async (scene) => {
    const world = await World.create(new Blob([JSON.stringify(scene)]));
    const mistakes = [
      () => world.get(5),
      () => world.set(5, 1),
      () => world.bodies.named(5),
      () => World.create(scene, { backend: "CPU" }),
    ];
    const errors = await Promise.all(mistakes.map((mistake) => Promise.resolve().then(mistake).catch(String)));
    return [await window.checkScene({ ...scene, particles: [{ file: "a.csv" }] }), ...errors];
  }, MOVER);
  assert.deepEqual(files, ["a.csv"]);
  assert.match(errors.join("\n"), /^(.*name: must be a string\n){3}.*backend: must be/);
});
