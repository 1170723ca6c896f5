/* global sim, settled, afterFrames */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, brightPixels, element, MOVER, open, settle, withoutWebGpu } from "./support/harness.mjs";

const steps = (page) => page.evaluate(() => sim.world.steps);
const stepsOverFrames = (page) =>
  page.evaluate(async () => {
    await afterFrames(3);
    const before = sim.world.steps;
    await afterFrames(10);
    return sim.world.steps - before;
  });

for (const [engine, before] of [["WebGPU"], ["the CPU and a 2D canvas", withoutWebGpu]]) {
  test(`on ${engine}, a particle is drawn where it is, and moves`, async () => {
    const page = await open(element(MOVER, "paused"), { before });
    assert.equal(await settle(page), undefined);
    assert.equal(await page.evaluate(() => sim.world.device === undefined), Boolean(before));
    const start = await brightPixels(page);
    assertNear(start.x, 0.5, 0.005);
    assertNear(start.y, 0.25, 0.005);
    await page.evaluate(() => sim.world.step(3200));
    assertNear((await brightPixels(page)).x, 0.75, 0.005);
    await page.evaluate(() => sim.play());
    await page.waitForFunction(() => sim.world.steps > 3205);
  });
}

test("the buttons and Space play, pause, step and reset", async () => {
  const page = await open(element(MOVER, 'controls alt="A spark"'));
  await settle(page);
  await page.evaluate(() => {
    window.events = [];
    for (const type of ["play", "pause", "load"]) sim.addEventListener(type, () => window.events.push(type));
  });
  const press = (name) => page.getByRole("button", { name }).click();
  await press("Pause");
  assert.equal(await stepsOverFrames(page), 0);
  const paused = await steps(page);
  await press("Step");
  assert.equal(await steps(page), paused + 1);
  await press("Reset");
  await settle(page);
  assert.equal(await steps(page), 0);
  await page.getByRole("img", { name: "A spark" }).press("Space");
  await page.waitForFunction(() => sim.world.steps > 0);
  assert.deepEqual(await page.evaluate(() => window.events), ["pause", "load", "play"]);
});

test("the picture follows the element's size and the screen's density", async () => {
  const page = await open(element(MOVER, "paused"), { deviceScaleFactor: 2 });
  await settle(page);
  const hasSize = ([width, height]) => {
    const canvas = sim.shadowRoot.querySelector("canvas");
    return canvas.width === width && canvas.height === height;
  };
  await page.waitForFunction(hasSize, [960, 540]);
  await page.evaluate(() => Object.assign(sim.style, { width: "150px", height: "300px" }));
  await page.waitForFunction(hasSize, [300, 600]);
  assertNear((await brightPixels(page)).y, 0.375, 0.005);
});

test("the mouse, the keys and touch move the camera", async () => {
  const page = await open(element(MOVER, "paused"), { hasTouch: true });
  await settle(page);
  await page.addStyleTag({ content: "orbweft-sim::part(canvas) { outline: none }" });
  const touch = await page.context().newCDPSession(page);
  const drag = async (from, to) => {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, { steps: 6 });
    await page.mouse.up();
  };
  const pinch = async () => {
    const fingers = (gap) => [-gap, gap].map((offset, id) => ({ id, x: 240 + offset, y: 135 }));
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(100) });
    for (const gap of [80, 60, 50])
      await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(gap) });
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  for (const [move, isRight] of [
    [() => drag([240, 100], [240, 200]), ({ y }) => y > 0.3],
    [() => page.keyboard.press("Shift+ArrowRight"), ({ x }) => x > 0.515],
    [() => page.keyboard.press("+"), ({ y }) => y < 0.22],
    [() => page.mouse.wheel(0, 150), ({ y }) => y > 0.29],
    [pinch, ({ y }) => y > 0.35],
  ]) {
    await move();
    const seen = await brightPixels(page);
    assert.ok(isRight(seen), `${move}: ${JSON.stringify(seen)}`);
    await page.keyboard.press("Home");
  }
  assertNear((await brightPixels(page)).y, 0.25, 0.005);
});

test("the wheel and an upright swipe scroll the page", async () => {
  const page = await open(`${element(MOVER, "paused")}<div style="height: 2000px"></div>`, { hasTouch: true });
  await settle(page);
  await page.mouse.move(200, 200);
  await page.mouse.wheel(0, 30);
  await page.waitForFunction(() => scrollY === 30);
  const touch = await page.context().newCDPSession(page);
  for (const [index, y] of [220, 180, 140, 100].entries()) {
    await touch.send("Input.dispatchTouchEvent", {
      type: index ? "touchMove" : "touchStart",
      touchPoints: [{ x: 200, y }],
    });
  }
  await page.waitForFunction(() => scrollY > 80);
});

test("nothing loads far from the screen, and nothing runs off it or in a hidden tab", async () => {
  const page = await open(`<div style="height: 2000px"></div>${element(MOVER)}`);
  assert.equal(
    await page.evaluate(() =>
      afterFrames(10).then(() => performance.getEntriesByType("resource").some(({ name }) => name.endsWith(".wasm"))),
    ),
    false,
  );
  await page.evaluate(() => sim.scrollIntoView());
  await page.waitForFunction(() => sim.world?.steps > 0);
  const setHidden = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  await page.evaluate(setHidden, true);
  assert.equal(await stepsOverFrames(page), 0);
  await page.evaluate(setHidden, false);
  await page.waitForFunction((before) => sim.world.steps > before, await steps(page));
  await page.evaluate(() => scrollTo(0, 0));
  assert.equal(await stepsOverFrames(page), 0);
});

test("a visitor who prefers less motion gets a still picture", async () => {
  const page = await open(element(MOVER), { reducedMotion: "reduce" });
  await settle(page);
  assert.equal(await stepsOverFrames(page), 0);
  assert.ok((await brightPixels(page)).count > 0);
});

test("a slider changes its parameter without a restart, and plots follow the run", async () => {
  const view = { sliders: [{ parameter: "gravity", max: 5 }], plots: ["kinetic"] };
  const page = await open(element({ ...MOVER, gravity: [0, 0, -1], view }, "controls"));
  await settle(page);
  await page.evaluate(() => (window.first = sim.world));
  await page.getByRole("slider", { name: "Gravity" }).fill("4");
  await page.waitForFunction(() => sim.world.get("gravity")[2] === -4 && sim.world === window.first);
  await page.waitForFunction(() => sim.shadowRoot.querySelector("[part=plot] path").getTotalLength() > 0);
  assert.match(await page.locator("[part=plot]").textContent(), /^Kinetic energy\d/);
});

test("an element that is moved keeps its world, and a changed inline scene starts anew", async () => {
  const page = await open(element(MOVER, "paused"));
  await settle(page);
  const outcome = await page.evaluate(async () => {
    const { world } = sim;
    document.body.prepend(sim);
    await afterFrames(2);
    const isKept = sim.world === world;
    sim.firstElementChild.textContent = '{ "version": 1, "dt": 7 }';
    await afterFrames(1);
    await settled(sim);
    return [isKept, sim.world.dt];
  });
  assert.deepEqual(outcome, [true, 7]);
});

test("a paused element draws what a script changes, takes just the steps asked for, and ignores other children", async () => {
  const ball = { shape: { sphere: 1 }, motion: "kinematic", color: "#ffffff" };
  const page = await open(element({ version: 1, dt: 1e-3, bodies: [ball], view: MOVER.view }));
  await settle(page);
  const taken = await page.evaluate(async () => {
    await afterFrames(5);
    const before = sim.world.steps;
    sim.step(1);
    sim.append(document.createElement("p"));
    // By then the look for a blow-up, which draws too, is over.
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return sim.world.steps - before;
  });
  assert.equal(taken, 1);
  await page.evaluate(() => sim.world.bodies.setPose(0, [4, 0, 0]));
  assert.ok((await brightPixels(page)).x > 0.6);
  await page.evaluate(() => sim.view.pan(-1, 0));
  assert.ok((await brightPixels(page)).x < 0.4);
});
