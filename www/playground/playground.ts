/** The playground: a gallery, an editor and dropped files, all feeding one `<orbweft-sim>`. */

import { openDevice, sceneToShow } from "orbweft";
import { OrbweftSim } from "orbweft/element";
import { create } from "../src/element/dom.js";
import { fetchOk } from "../src/download.js";
import { fitToDevice } from "./fit.js";
import gallery from "./gallery.json";
import { find, messageOf, say } from "./page.js";
import { download, record, saveData } from "./save.js";
import { embedCode, isLink, linkTo, sceneOf } from "./share.js";

const sim = find("orbweft-sim", OrbweftSim);
const baseUrl = new URL("scenes/", location.href);
// The editor is the largest script, and the picture need not wait for it.
const editor = import("./editor.js").then(
  ({ Editor }) => new Editor(find("#editor", HTMLElement), () => void report(runEdited)),
);

let shown = { name: "scene", title: "", about: "" };
/** The visitor's own files, which stay on their machine. */
let files: File[] = [];
/** Counts what has been asked for, so that a slow choice cannot replace a later one. */
let requests = 0;
let recorder: MediaRecorder | undefined;
let toastTimer: number | undefined;

function toast(text: string): void {
  say("#toast", text);
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => say("#toast", ""), 6000);
}

async function report(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast(messageOf(error));
  }
}

function introduce(scene: typeof shown): number {
  shown = scene;
  recorder?.stop();
  say("#title", scene.title);
  say("#about", scene.about);
  document.title = `${scene.title} · Orbweft`;
  sim.alt = `${scene.title}. ${scene.about}`;
  sim.poster = gallery.includes(scene) ? `thumbnails/${scene.name}.webp` : "";
  for (const [index, link] of links.entries()) link.ariaCurrent = `${gallery[index] === scene}`;
  return ++requests;
}

async function run(text: string, request: number): Promise<void> {
  if (request !== requests) return;
  sim.open(new File([text], "scene.json"), { files, baseUrl });
  await edit(text);
}

async function edit(text: string): Promise<void> {
  const box = await editor;
  if (box.text !== text) box.text = text;
}

async function runEdited(): Promise<void> {
  await run((await editor).text, introduce(shown));
}

async function followAddress(): Promise<void> {
  files = [];
  if (isLink(location.hash)) {
    const request = introduce({ name: "scene", title: "Shared scene", about: "" });
    return run(await sceneOf(location.hash), request);
  }
  const scene = gallery.find(({ name }) => `#${name}` === location.hash) ?? gallery[0];
  if (!scene) return;
  const request = introduce(scene);
  const text = await (await fetchOk(new URL(`${scene.name}.json`, baseUrl))).text();
  await run(scene.scalable ? await fitToDevice(text) : text, request);
}

/** A scene runs with the files that came with it, and otherwise the first file runs by itself. */
async function openFiles(chosen: File[]): Promise<void> {
  const main = chosen.find(({ name }) => /\.json$/i.test(name)) ?? chosen[0];
  if (!main) return;
  files = [...files, ...chosen];
  const scene = /\.json$/i.test(main.name) ? await main.text() : await sceneToShow(main);
  history.replaceState(null, "", location.pathname);
  const request = introduce({ name: main.name.replace(/\.[^.]*$/, ""), title: main.name, about: "" });
  if (scene === undefined) sim.open(main, { files });
  else await run(scene, request);
}

async function showLoaded(): Promise<void> {
  const { world } = sim;
  const count = world?.particles.count ?? 0;
  say("#about", `${shown.about} ${count > 64 ? `${count.toLocaleString("en")} particles.` : ""}`.trim());
  if (world?.fittedScene) await edit(world.fittedScene);
}

async function copy(text: string, done: string): Promise<void> {
  await navigator.clipboard.writeText(text);
  toast(files.length > 0 ? `${done} Your own files are not in it.` : done);
}

function toggleRecording(button: HTMLElement): void {
  if (recorder) return recorder.stop();
  const canvas = sim.shadowRoot?.querySelector("canvas");
  if (!canvas) return toast("No scene is running");
  recorder = record(canvas, shown.name);
  button.textContent = "Stop";
  recorder.addEventListener("stop", () => ([recorder, button.textContent] = [undefined, "Video"]));
}

const links = gallery.map(({ name, title }) =>
  create("a", { href: `#${name}` }, create("img", { src: `thumbnails/${name}.webp`, alt: "", loading: "lazy" }), title),
);
find("#gallery", HTMLElement).append(...links);

const picker = find("#files", HTMLInputElement);
const actions: Record<string, (button: HTMLElement) => unknown> = {
  run: runEdited,
  open: () => picker.click(),
  share: async () => copy(await linkTo((await editor).text), "The link is copied."),
  embed: async () => copy(embedCode((await editor).text, shown.title), "The HTML is copied."),
  "save-picture": async () => download(`${shown.name}.png`, await sim.toBlob()),
  "save-video": toggleRecording,
  "save-data": () => (sim.world ? saveData(sim.world) : toast("No scene is running")),
  "save-scene": async () => download(`${shown.name}.json`, (await editor).text),
};
for (const [id, action] of Object.entries(actions)) {
  const button = find(`#${id}`, HTMLButtonElement);
  button.onclick = () => report(() => action(button));
}
picker.onchange = () => report(() => openFiles([...(picker.files ?? [])])).finally(() => (picker.value = ""));

// These capture, or the editor would paste a dropped file's bytes.
for (const type of ["dragover", "dragleave", "drop"] as const) {
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") void report(() => openFiles([...(event.dataTransfer?.files ?? [])]));
  };
  addEventListener(type, onDrag, { capture: true });
}

sim.addEventListener("load", () => void report(showLoaded));
addEventListener("hashchange", () => void report(followAddress));
void report(followAddress);
openDevice().then(
  ({ software }) => say("#notice", software ? "This browser's WebGPU runs in software, so scenes are slow." : ""),
  (error: unknown) => say("#notice", `${messageOf(error)}. Small scenes of particles run on the CPU instead.`),
);
