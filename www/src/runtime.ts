/** The wasm module and the GPU, each opened once and shared by every world. */

import init, { Device } from "../generated/orbweft.js";
import { fetchOk } from "./download.js";

let wasmUrl: string | URL | undefined;
let wasm: Promise<unknown> | undefined;
let device: Promise<Device> | undefined;

/** Says where `orbweft.wasm` is served, if not beside the package's scripts. Call it before creating a world. */
export function configure(options: { wasmUrl: string | URL }): void {
  wasmUrl = options.wasmUrl;
}

export async function loadWasm(): Promise<void> {
  const start = async () =>
    init({ module_or_path: await fetchOk(wasmUrl ?? new URL("./orbweft.wasm", import.meta.url)) });
  try {
    await (wasm ??= start());
  } catch (error) {
    wasm = undefined;
    throw error;
  }
}

/** The GPU that all worlds share. It rejects with the reason if there is none, and opens anew after a loss. */
export function openDevice(): Promise<Device> {
  return (device ??= open());
}

async function open(): Promise<Device> {
  const forget = () => (device = undefined);
  try {
    await loadWasm();
    if (!isSecureContext) throw new Error("WebGPU is offered only to pages served over https or from localhost");
    if (!(navigator.gpu as GPU | undefined)) throw new Error("This browser has no WebGPU, or has it turned off");
    const opened = await Device.open();
    void opened.gpu.lost.then(forget);
    return opened;
  } catch (error) {
    forget();
    throw error;
  }
}
