/** The command's benchmark cases, on the browser's GPU. */

import { benchmarkCases as cases, runBenchmark } from "../generated/orbweft.js";
import { loadWasm, openDevice } from "./runtime.js";

export interface Measurement {
  case: string;
  backend: string;
  device: string;
  /** The median time of one whole step, after warm-up. */
  ms: number;
  /** Whether the case's quality conditions held. If not, the time does not count. */
  valid: boolean;
  /** The case's own figures, such as its errors. */
  [figure: string]: string | number | boolean;
}

/** The names of the standard cases. */
export async function benchmarkCases(): Promise<string[]> {
  await loadWasm();
  return cases();
}

export async function benchmark(name: string): Promise<Measurement> {
  const device = await openDevice();
  const measurement = JSON.parse(await runBenchmark(device, name)) as Measurement;
  const { vendor, architecture, description } = device.gpu.adapterInfo;
  return { ...measurement, device: description || `${vendor} ${architecture}`.trim() || measurement.device };
}
