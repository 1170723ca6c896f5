// Measures the element in Chromium on site/ and dist/, and prints JSON: `node benches/page.mjs [GALLERY_SCENE...]`.
//
// ORBWEFT_GPU and CHROMIUM are as for browser.mjs.

import { readdir, readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { page, serve } from "../tools/serve.mjs";

process.env.ORBWEFT_GPU ??= "nvidia";
const { checkVendor, launch } = await import("../tests/browser/support/chromium.mjs");

const FRAMES = 90;
const LONGEST_WATCH_MS = 5000;
const folder = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const cluster = { version: 1, dt: 0.01, nbody: { softening: 0.05 }, particles: [{ plummer: { count: 10_000 } }] };
const routes = { "/scenes/": folder("site/scenes"), "/": folder("dist") };
routes["/scenes/cluster.json"] = (_, response) => response.end(JSON.stringify(cluster));

/** Runs in the page: notes when the first frame is done, and how long each frame's callback holds the thread. */
function instrument() {
  const request = requestAnimationFrame;
  window.frameTimes = [];
  window.requestAnimationFrame = (callback) =>
    request((now) => {
      const start = performance.now();
      callback(now);
      window.frameTimes.push(performance.now() - start);
    });
  window.firstFrame = new Promise((resolve, reject) => {
    const onLoad = ({ target }) => target.world?.idle().then(() => resolve(performance.now()));
    document.addEventListener("load", onLoad, { capture: true });
    document.addEventListener("error", ({ error }) => reject(error), { capture: true });
  });
}

/** Each scene gets a new browser, and so a cold shader cache. */
async function measure(url, scene) {
  const isolation = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
  const tag = `<orbweft-sim src="scenes/${scene}.json" controls></orbweft-sim>`;
  routes["/page"] = page(`<script type="module" src="element.js"></script>${tag}`, isolation);
  const browser = await launch();
  try {
    const tab = await browser.newPage();
    await tab.addInitScript(instrument);
    await tab.goto(`${url}/page`);
    const firstFrameMs = await tab.evaluate(() => window.firstFrame);
    await checkVendor(tab);
    // Some kernels are compiled at the first step.
    await tab.waitForFunction(() => document.querySelector("orbweft-sim").world.steps > 2, null, { polling: 50 });
    const playingMs = await tab.evaluate(() => ((window.frameTimes = []), performance.now()));
    const isWatched = ([frames, until]) => window.frameTimes.length >= frames || performance.now() > until;
    await tab.waitForFunction(isWatched, [FRAMES, playingMs + LONGEST_WATCH_MS], { polling: 100 });
    const { times, ...run } = await tab.evaluate(() => {
      const { steps, stepTime } = document.querySelector("orbweft-sim").world;
      return { times: window.frameTimes, steps, stepMs: stepTime };
    });
    times.sort((a, b) => a - b);
    const [medianFrameMs, p95FrameMs] = [0.5, 0.95].map((share) => times[Math.floor(share * times.length)]);
    return { scene, firstFrameMs, playingMs, medianFrameMs, p95FrameMs, frames: times.length, ...run };
  } catch (error) {
    process.exitCode = 1;
    return { scene, error: error.message };
  } finally {
    await browser.close();
  }
}

const gallery = (await readdir(folder("site/scenes"))).flatMap((file) => /(.*)\.json$/.exec(file)?.[1] ?? []);
const scenes = process.argv.length > 2 ? process.argv.slice(2) : ["cluster", ...gallery];
const server = await serve(routes);
const rounded = (_, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value);
for (const [index, scene] of scenes.entries()) {
  console.log(`${index === 0 ? "[" : ","}${JSON.stringify(await measure(server.url, scene), rounded)}`);
}
let brotliBytes = 0;
for (const name of (await readdir(folder("dist"))).filter((name) => /^(element\.js|chunk-|orbweft\.wasm)/.test(name))) {
  brotliBytes += brotliCompressSync(await readFile(folder(`dist/${name}`))).length;
}
console.log(`,${JSON.stringify({ brotliBytes })}]`);
server.close();
