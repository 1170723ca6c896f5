import assert from "node:assert/strict";
import { access, readdir, readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  brightPixels,
  inRepository,
  MOVER,
  needsData,
  open,
  settle,
  visit,
  withoutWebGpu,
} from "./support/harness.mjs";

const BASE = "/some/base/";
const SMALL = { viewport: { width: 900, height: 480 }, permissions: ["clipboard-read", "clipboard-write"] };
/** A still picture leaves the cores to the page. */
const STILL = { ...SMALL, reducedMotion: "reduce" };

const waitForWorld = (page, condition, value) =>
  page.waitForFunction(
    `((world, value) => world && ${condition})(document.querySelector("orbweft-sim").world, ${value})`,
  );
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const editor = (page) => page.getByRole("textbox", { name: "The scene's JSON" });

async function still(scene = "figure-eight") {
  const page = await visit(`${BASE}#${scene}`, STILL);
  assert.equal(await settle(page), undefined);
  await editor(page).getByText("version").waitFor();
  return page;
}

async function copied(page, button) {
  await press(page, button);
  await page.getByText(/is copied/).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle(async (files) => {
    const transfer = new DataTransfer();
    for (const [name, contents] of Object.entries(files)) {
      transfer.items.add(new File([contents ?? (await (await fetch(`/data/${name}`)).blob())], name));
    }
    return transfer;
  }, files);
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await page.getByRole("heading", { name: Object.keys(files)[0] }).waitFor();
}

for (const [engine, before] of [["WebGPU"], ["the CPU, and says why", withoutWebGpu]]) {
  test(`under any base path, the page opens on a moving merger, on ${engine}`, async () => {
    const page = await visit(BASE, { ...SMALL, before });
    assert.equal(await settle(page), undefined);
    await page.addStyleTag({ content: "hgroup, orbweft-sim::part(panel), orbweft-sim::part(controls) { opacity: 0 }" });
    const start = await brightPixels(page);
    await waitForWorld(
      page,
      "world.steps > value",
      (await page.evaluate(() => document.querySelector("orbweft-sim").world.steps)) + 12,
    );
    await press(page, "Pause");
    const end = await brightPixels(page);
    assert.ok(start.count > 300 && end.count > 300 && Math.hypot(end.x - start.x, end.y - start.y) > 1e-4);
    assert.equal(/has no WebGPU/.test(await page.locator("#notice").textContent()), Boolean(before));
  });
}

test("every scene is in the gallery with a thumbnail, and is valid", async () => {
  const names = (await readdir(inRepository("site/scenes"))).flatMap((file) => /(.*)\.json$/.exec(file)?.[1] ?? []);
  const page = await still();
  const links = await page.locator("#gallery a").evaluateAll((links) => links.map((link) => link.hash.slice(1)));
  assert.deepEqual(links.toSorted(), names.toSorted());
  const empty = await open();
  for (const name of names) {
    await access(inRepository(`site/thumbnails/${name}.webp`));
    await empty.evaluate(
      async (url) => (await import("orbweft")).checkScene(await (await fetch(url)).text()),
      `${name}.json`,
    );
  }
  await page.getByRole("link", { name: "Solar system" }).click();
  await waitForWorld(page, "world.particles.count === 9");
});

test("a dropped table, or a scene with its files, starts to run; a bad one says why", async () => {
  const page = await visit(`${BASE}#figure-eight`, SMALL);
  await settle(page);
  const table = "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0.001,1,0,0,0,1,0\n";
  await drop(page, { "pair.csv": table });
  await waitForWorld(page, "world.particles.count === 2 && world.steps > 0");
  await editor(page).getByText("pair.csv").waitFor();
  await drop(page, {
    "mine.json": JSON.stringify({ version: 1, dt: 0.5, particles: [{ file: "data/own.csv" }] }),
    "own.csv": table,
  });
  await waitForWorld(page, "world.dt === 0.5");
  await drop(page, { "bad.csv": table.replace("0.001", "-1") });
  await page
    .getByRole("alert")
    .getByText(/bad\.csv, line 3/)
    .waitFor();
});

test("a dropped galaxy.tipsy is drawn", needsData, async () => {
  const page = await still();
  await drop(page, { "galaxy.tipsy": null });
  await waitForWorld(page, "world.particles.count === 22000");
  assert.ok((await brightPixels(page)).count > 1000);
});

test("the editor completes keys and values, marks mistakes, and runs its text", async () => {
  const page = await still();
  await editor(page).fill('{ "version": 1, "dt": 0.25, "nbody": { ');
  const complete = async (typed, name) => {
    await editor(page).pressSequentially(typed);
    await page.getByRole("option", { name }).click();
  };
  await complete("integ", "integrator");
  await complete('"eu', "euler");
  await page.keyboard.insertText(' }, "particles": [{ "points": [], "damping": -1 }] }');
  assert.match(await editor(page).textContent(), /\{ "integrator": "euler" \}/);
  await page.locator(".cm-lintRange-error").getByText("damping").waitFor();
  await editor(page).fill((await editor(page).textContent()).replace("-1", "1"));
  await page.keyboard.press("Control+Enter");
  await waitForWorld(page, "world.dt === 0.25");
});

test("a shared link and the embed code carry the scene, whose text stays text", async () => {
  const label = "</script><b id=markup>é</b>";
  const page = await still();
  await editor(page).fill(
    JSON.stringify({ ...MOVER, dt: 0.125, view: { sliders: [{ parameter: "gravity", max: 1, label }] } }),
  );
  const link = await copied(page, "Share");
  await page.evaluate(() => document.querySelector("#toast").replaceChildren());
  const code = await copied(page, "Embed");
  for (const other of [() => visit(link, STILL), () => open(code)]) {
    const shown = await other();
    await waitForWorld(shown, "world.dt === 0.125");
    await shown.getByRole("slider", { name: label }).waitFor();
    assert.equal(await shown.locator("#markup").count(), 0);
  }
  await (await visit(link.slice(0, -20), STILL)).getByText("This link is damaged").waitFor();
});

test("a picture, a video and the data can be saved", async () => {
  const page = await visit(`${BASE}#figure-eight`, SMALL);
  await settle(page);
  const saved = async (button) => {
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
    return `${download.suggestedFilename()} ${await readFile(await download.path(), "latin1")}`;
  };
  assert.match(await saved("PNG"), /^figure-eight\.png .PNG/);
  assert.match(await saved("Data"), /^particles\.csv mass,x,y,z,vx,vy,vz,ax,ay,az\n(1\.0,.*\n){3}$/);
  await press(page, "Video");
  await page.waitForTimeout(3000);
  assert.match(await saved("Stop"), /^figure-eight\.(webm|mp4) .{500}/s);
});

test("both pages fit a phone, and the benchmark page measures a case", async () => {
  const phone = { ...STILL, viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true };
  const playground = await visit(`${BASE}#figure-eight`, phone);
  await settle(playground);
  const benchmark = await visit(`${BASE}benchmark.html`, phone);
  await press(benchmark, "direct-4k");
  await benchmark.getByRole("row", { name: /direct-4k \d.* Passed/ }).waitFor();
  for (const page of [playground, benchmark])
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("dropped meshes and grids are shown", needsData, async () => {
  const page = await still();
  for (const name of ["shirt.obj", "CesiumMan.glb", "ion-potential.dxbin", "test.dx.gz", "EMD-3001.map"]) {
    await drop(page, { [name]: null });
    await editor(page).getByText(name).waitFor();
    assert.equal(await settle(page), undefined);
  }
});
