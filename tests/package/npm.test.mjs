// The npm package, as its users get it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { build, createServer } from "vite";
import { page as html, serve } from "../../tools/serve.mjs";
import { brightPixels, MOVER, settle, visit } from "../browser/support/harness.mjs";
import { createProject, repository } from "./project.mjs";

const SCENE = JSON.stringify(MOVER);
const PLAIN = `<script type="module" src="./node_modules/orbweft/dist/element.js"></script>
  <orbweft-sim src="scene.json" controls></orbweft-sim>`;

const project = await createProject();
const tarball = await project.run("npm", "pack", "--ignore-scripts", "--silent", repository);
const linked = ["react", "react-dom"].map((name) => join(repository, "node_modules", name));
await project.run("npm", "install", "--ignore-scripts", "--prefer-offline", `./${tarball}`, ...linked);
await project.write({
  "scene.json": SCENE,
  "index.html":
    '<!doctype html><link rel="icon" href="data:,"><div id="root"></div><script type="module" src="main.js"></script>',
  "main.js": `
    import "orbweft/element";
    import { createElement, StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    const src = new URL("./scene.json", import.meta.url).href;
    const sim = createElement("orbweft-sim", { src, controls: true, paused: false, onload: () => (window.hasLoaded = true) });
    createRoot(document.querySelector("#root")).render(createElement(StrictMode, null, sim));`,
});

async function assertRuns(url) {
  const page = await visit(url);
  assert.equal(await settle(page), undefined);
  await page.waitForFunction(() => document.querySelector("orbweft-sim").world.steps > 2);
  assert.ok((await brightPixels(page)).count > 100);
  return page;
}

async function assertServedRuns(context, routes) {
  const server = await serve({ "/favicon.ico": html(""), ...routes });
  context.after(server.close);
  return assertRuns(`${server.url}/`);
}

const withPage = (folder, headers) => ({
  "/": html(PLAIN, headers),
  "/node_modules/": `${folder}/node_modules`,
  "/scene.json": (_, response) => response.end(SCENE),
});

test("it runs in a plain page", (context) => assertServedRuns(context, withPage(project.folder)));

test("it runs under a strict Content-Security-Policy", (context) => {
  const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; require-trusted-types-for 'script'";
  return assertServedRuns(context, withPage(project.folder, { "Content-Security-Policy": policy }));
});

test("it runs in React's StrictMode under Vite's dev server", async (context) => {
  const vite = await createServer({ root: project.folder, logLevel: "warn", server: { host: "127.0.0.1", port: 0 } });
  context.after(() => vite.close());
  await vite.listen();
  assert.ok(await (await assertRuns(vite.resolvedUrls.local[0])).evaluate(() => window.hasLoaded));
});

test("it runs from Vite's build", async (context) => {
  await build({ root: project.folder, logLevel: "warn" });
  await assertServedRuns(context, { "/": join(project.folder, "dist") });
});

test("it imports in Node.js", async () => {
  const script = `
    import { World } from "orbweft";
    import { OrbweftSim } from "orbweft/element";
    import { createRequire } from "node:module";
    console.log(typeof World.create, typeof OrbweftSim, createRequire(import.meta.url)("orbweft/scene.schema.json").required);`;
  assert.equal(
    await project.run("node", "--input-type=module", "--eval", script),
    "function function [ 'version', 'dt' ]",
  );
});

test("its types describe scenes and results", async () => {
  await project.write({
    "typed.ts": `
      import { World, type Scene } from "orbweft";
      import "orbweft/element";
      const scene: Scene = { version: 1, dt: 1, gravity: [0, -1, 0], particles: [{ plummer: { count: 9 } }] };
      const world: World = document.createElement("orbweft-sim").world ?? (await World.create(scene));
      export const positions: Float64Array = (await world.particles.read()).positions;
      export const buffer: GPUBuffer = world.particles.buffers.positions;
      // @ts-expect-error: there is no such key
      await World.create({ version: 1, dt: 1, gravty: 1 });
      // @ts-expect-error: there is no such parameter
      world.set("gravty", 1);`,
  });
  const options = ["--noEmit", "--strict", "--target", "es2022", "--module", "nodenext"];
  assert.equal(
    await project.run(join(repository, "node_modules/.bin/tsc"), ...options, "typed.ts").catch((error) => error.stdout),
    "",
  );
});

test("npm installs it from a git URL", async (context) => {
  const { folder, run } = await createProject();
  await run("npm", "install", "--prefer-offline", `git+file://${repository}`);
  await assertServedRuns(context, withPage(folder));
});
