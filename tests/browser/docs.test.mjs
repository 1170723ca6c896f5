// Runs every HTML and JavaScript example in the README and the docs.

/* global settled, afterFrames */
import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { test } from "node:test";
import { page as html } from "../../tools/serve.mjs";
import { IMPORT_MAP, inRepository, routes, visit } from "./support/harness.mjs";

// A million bodies would take a software GPU minutes.
const merger = await readFile(inRepository("site/scenes/merger.json"), "utf8");
routes["/merger.json"] = (_, response) => response.end(merger.replace(/(?<="count": )\d+/g, "500"));
routes["/merger.webp"] = async (_, response) =>
  response.end(await readFile(inRepository("site/thumbnails/merger.webp")));

const EXAMPLES = {
  async html(code) {
    routes["/example"] = html(IMPORT_MAP + code);
    const page = await visit("/example");
    const errors = await page.evaluate(() => Promise.all([...document.querySelectorAll("orbweft-sim")].map(settled)));
    assert.deepEqual(errors.filter(Boolean), []);
    await page.evaluate(() => afterFrames(5));
  },
  async js(code) {
    routes["/example"] = html(`${IMPORT_MAP}<canvas></canvas>`);
    routes["/example.js"] = (_, response) => response.writeHead(200, { "Content-Type": "text/javascript" }).end(code);
    const page = await visit("/example");
    await page.evaluate(() => import("/example.js").then(() => afterFrames(5)));
  },
};

const pages = [
  ...(await readdir(inRepository(""))),
  ...(await readdir(inRepository("docs"))).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));
for (const name of pages) {
  const text = await readFile(inRepository(name), "utf8");
  for (const { 1: language, 2: code, index } of text.matchAll(/^```(html|js)\n(.*?)^```/gms)) {
    test(`${name}, line ${text.slice(0, index).split("\n").length}`, () => EXAMPLES[language](code));
  }
}
