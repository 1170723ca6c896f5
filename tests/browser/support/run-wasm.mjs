// Cargo's runner for wasm tests: `run-wasm.mjs TESTS.wasm [FILTER]`.
//
// wasm-bindgen-test-runner serves the tests, and the same Chromium as in the page tests opens them.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { checkVendor, launch } from "./chromium.mjs";

const LONGEST_SILENCE_MS = 600_000;

async function address(server) {
  for await (const line of createInterface(server.stdout)) {
    const url = /http:\/\/\S+/.exec(line);
    if (url) return url[0];
    console.log(line);
  }
}

async function passes(browser, url) {
  const page = await browser.newPage();
  await page.goto(url);
  await checkVendor(page);
  let shown = "";
  while (!shown.includes("test result: ")) {
    const more = (length) => /^running.*/ms.exec(document.querySelector("#output").textContent)?.[0].slice(length);
    const news = await page.waitForFunction(more, shown.length, { polling: 200, timeout: LONGEST_SILENCE_MS });
    const text = await news.jsonValue();
    process.stdout.write(text);
    shown += text;
  }
  return shown.includes("test result: ok");
}

const server = spawn("wasm-bindgen-test-runner", process.argv.slice(2), {
  env: { ...process.env, NO_HEADLESS: "1", WASM_BINDGEN_TEST_ADDRESS: "127.0.0.1:0" },
  stdio: ["ignore", "pipe", "inherit"],
});
const exitCode = new Promise((resolve) => server.on("close", resolve));
const url = await address(server);
if (url) {
  const browser = await launch();
  try {
    process.exitCode = (await passes(browser, url)) ? 0 : 1;
  } finally {
    server.kill();
    await browser.close();
  }
} else {
  server.stdout.resume();
  process.exitCode = await exitCode;
}
