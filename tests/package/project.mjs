// A user's project, outside the checkout.

import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
/** The copies of the crate that get installed share their compiled dependencies here. */
export const target = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "installs");

const parent = await mkdtemp(join(tmpdir(), "orbweft-"));
after(() => rm(parent, { recursive: true }));

export async function createProject() {
  const folder = await mkdtemp(join(parent, "project-"));
  const env = { ...process.env, CARGO_TARGET_DIR: target, QUICK: "1", npm_config_audit: "false" };
  const write = (files) =>
    Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(folder, name), text)));
  await write({ "package.json": '{ "type": "module", "private": true }' });
  const run = async (command, ...parts) =>
    (await promisify(execFile)(command, parts, { cwd: folder, env })).stdout.trim();
  // Cargo would take another copy's build script and shaders for this one's.
  const clean = ["clean", "--package", "orbweft", "--manifest-path", join(repository, "Cargo.toml")];
  await run("cargo", ...clean);
  await run("cargo", ...clean, "--target", "wasm32-unknown-unknown", "--target-dir", join(target, "wasm"));
  return { folder, write, run };
}
