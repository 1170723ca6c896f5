/** The benchmark page. */

import { benchmark, benchmarkCases, openDevice, type Measurement } from "orbweft";
import { brief, create } from "../src/element/dom.js";
import { find, messageOf, say } from "./page.js";

const results = new Map<string, Measurement>();

function describe(measurement: Measurement): string {
  const figures = Object.entries(measurement).filter(([name, value]) => name !== "ms" && typeof value === "number");
  const texts = figures.map(([name, value]) => `${name} ${brief(Number(value))}`);
  return [measurement.valid ? "Passed" : "Failed", ...texts].join(" · ");
}

/** Cases that overlapped would spoil each other's times. */
async function alone(runs: (() => Promise<void>)[]): Promise<void> {
  const buttons = document.querySelectorAll<HTMLButtonElement>("#run-all, tbody button");
  for (const button of buttons) button.disabled = true;
  for (const run of runs) await run();
  for (const button of buttons) button.disabled = false;
}

function addRow(name: string): () => Promise<void> {
  const [button, time, checks] = [create("button", {}, name), create("td"), create("td")];
  find("tbody", HTMLElement).append(create("tr", {}, create("th", {}, button), time, checks));
  const run = async () => {
    [time.textContent, checks.textContent] = ["", "Running…"];
    try {
      const measurement = await benchmark(name);
      results.set(name, measurement);
      [time.textContent, checks.textContent] = [brief(measurement.ms), describe(measurement)];
    } catch (error) {
      checks.textContent = messageOf(error);
    }
  };
  button.onclick = () => alone([run]);
  return run;
}

try {
  const { gpu, software } = await openDevice();
  const name =
    `${gpu.adapterInfo.vendor} ${gpu.adapterInfo.architecture}`.trim() || "a GPU that the browser does not name";
  say("#device", `Running on ${name}${software ? ", which is software and very slow" : ""}.`);
  const runs = (await benchmarkCases()).map(addRow);
  Object.assign(find("#run-all", HTMLButtonElement), { disabled: false, onclick: () => alone(runs) });
  find("#copy", HTMLElement).onclick = () =>
    navigator.clipboard.writeText(JSON.stringify([...results.values()], null, 2));
} catch (error) {
  say("#device", messageOf(error));
}
