// Chromium with WebGPU: on SwiftShader, or on the machine's GPU if ORBWEFT_GPU names its vendor ("nvidia").

import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export const vendor = process.env.ORBWEFT_GPU;

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
const WEBGPU = ["--enable-unsafe-webgpu", "--enable-features=Vulkan"];
const SOFTWARE = ["--use-vulkan=swiftshader", "--use-angle=swiftshader", "--use-webgpu-adapter=swiftshader"];
const HARDWARE = ["--enable-gpu", "--ignore-gpu-blocklist", "--use-angle=vulkan", "--disable-vulkan-surface"];

export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: [...QUIET, ...WEBGPU, ...(vendor ? HARDWARE : SOFTWARE)] });
}

/** Chromium falls back to SwiftShader without a word. */
export async function checkVendor(page) {
  // The first request can fail while the GPU process starts.
  const ask = () => page.evaluate(async () => (await navigator.gpu.requestAdapter())?.info.vendor);
  const found = (await ask()) ?? (await ask());
  if (vendor && found !== vendor) throw new Error(`Chromium's adapter is from ${found}, not ${vendor}`);
}
