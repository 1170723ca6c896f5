/// <reference types="@webgpu/types" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />

/** Orbweft: a GPU physics engine for web pages. Importing this touches no DOM, and loads nothing. */

import { World as Simulation } from "../generated/orbweft.js";
import { openDevice, release } from "./runtime.js";
import { bytesOf, readSource, type SceneInput, type SourceOptions } from "./source.js";

export type * from "../generated/orbweft.js";
export type { Plot, Scene, Slider } from "../generated/scene.js";
export type { SceneInput };
export { benchmark, benchmarkCases, type Measurement } from "./benchmark.js";
export { configure, openDevice } from "./runtime.js";
export { checkScene, sceneToShow } from "./source.js";

export interface WorldOptions extends SourceOptions {
  /** By default WebGPU, or the CPU for a small scene of particles where there is no WebGPU. */
  backend?: "webgpu" | "cpu";
  /** Goes on from what `snapshot()` gave for the same scene, or from the command's `state.orbweft`. */
  snapshot?: Uint8Array | ArrayBuffer | Blob;
}

/** Loads a scene and the files that it names, and builds its world. */
async function create(scene: SceneInput, options: WorldOptions = {}): Promise<World> {
  if (![undefined, "webgpu", "cpu"].includes(options.backend)) throw new Error('backend: must be "webgpu" or "cpu"');
  const opening = options.backend === "cpu" ? undefined : openDevice().catch((error: unknown) => error as Error);
  const source = await readSource(scene, options);
  try {
    const { snapshot } = options;
    if (snapshot) source.resumeFrom(snapshot instanceof File ? snapshot.name : "snapshot", await bytesOf(snapshot));
    const device = await opening;
    options.signal?.throwIfAborted();
    if (!device) return source.onCpu();
    if (!(device instanceof Error)) return await source.onDevice(device);
    if (options.backend === "webgpu") throw device;
    return source.onCpu(device.message);
  } finally {
    release(source);
  }
}

export type World = Simulation;
export const World = Object.assign(Simulation, { create });
