// Runs benchmark cases in Chromium on dist/, and prints JSON: `node benches/browser.mjs [CASE...]`.
//
// ORBWEFT_GPU names the GPU's vendor ("nvidia" by default), or is empty for SwiftShader. CHROMIUM is the browser's path.

import { fileURLToPath } from "node:url";
import { page, serve } from "../tools/serve.mjs";

process.env.ORBWEFT_GPU ??= "nvidia";
const { checkVendor, launch } = await import("../tests/browser/support/chromium.mjs");

// An isolated page gets a fine clock.
const isolation = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
const server = await serve({ "/bench": page("", isolation), "/": fileURLToPath(new URL("../dist", import.meta.url)) });
const browser = await launch();
try {
  const tab = await browser.newPage();
  await tab.goto(`${server.url}/bench`);
  await checkVendor(tab);
  const orbweft = await tab.evaluateHandle(() => import("/index.js"));
  const named = process.argv.slice(2);
  const cases = named.length > 0 ? named : await orbweft.evaluate((module) => module.benchmarkCases());
  for (const [index, name] of cases.entries()) {
    const run = (module, name) => module.benchmark(name).catch((error) => ({ case: name, error: error.message }));
    const result = await orbweft.evaluate(run, name);
    if (!result.valid) process.exitCode = 1;
    console.log(`${index === 0 ? "[" : ","}${JSON.stringify(result)}`);
  }
  console.log("]");
} finally {
  await browser.close();
  server.close();
}
