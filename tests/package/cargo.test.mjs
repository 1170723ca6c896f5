// The crate, as its users get it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { createProject, repository, target } from "./project.mjs";

async function assertInstalledRuns({ folder, run }, ...source) {
  await run("cargo", "install", "--locked", "--debug", "--features", "cuda", "--root", folder, ...source);
  await run("bin/orbweft", "run", join(repository, "www/scenes/figure-eight.json"), "--steps", "10", "--out", "out");
  assert.match(await readFile(join(folder, "out/particles.csv"), "utf8"), /^mass,x,y,z.*\n1\.0,0\.98\d+,-0\.22\d+/);
}

test("cargo installs it from a git URL", async () => {
  const project = await createProject();
  const commit = await project.run("git", "-C", repository, "rev-parse", "HEAD");
  await assertInstalledRuns(project, "--git", `file://${repository}`, "--rev", commit);
});

test("the packaged crate builds and runs", async () => {
  const project = await createProject();
  const manifest = join(repository, "Cargo.toml");
  await project.run("cargo", "package", "--no-verify", "--allow-dirty", "--manifest-path", manifest);
  const name = `orbweft-${/^version = "(.*)"/m.exec(await readFile(manifest, "utf8"))[1]}`;
  await project.run("tar", "-xf", join(target, "package", `${name}.crate`));
  await assertInstalledRuns(project, "--path", name);
});
