/** The playground: a gallery, an editor and dropped files, all feeding one `<orbweft-sim>`. */

import { checkScene, openDevice, sceneToShow, type World } from "orbweft";
import { OrbweftSim } from "orbweft/element";
import { create } from "../src/element/dom.js";
import { fetchOk } from "../src/download.js";
import { listenToDrops, sortOut } from "./files.js";
import { fitToDevice } from "./fit.js";
import gallery from "./gallery.json";
import { find, messageOf, say } from "./page.js";
import { download, record, saveData } from "./save.js";
import { embedCode, isLink, linkTo, sceneOf } from "./share.js";

const sim = find("orbweft-sim", OrbweftSim);
const strip = find("#gallery", HTMLElement);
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
  const link = links[gallery.indexOf(scene)];
  if (link) strip.scrollLeft = link.offsetLeft - (strip.clientWidth - link.clientWidth) / 2;
  return ++requests;
}

async function run(text: string, request: number, snapshot?: File): Promise<void> {
  if (request !== requests) return;
  sim.open(new File([text], "scene.json"), { files, baseUrl, snapshot });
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

/** Files that hold nothing to run, such as a snapshot or a texture, go to the scene in the editor. */
async function openFiles(chosen: File[]): Promise<void> {
  if (chosen.length === 0) return;
  const { main, isScene, snapshot } = sortOut(chosen);
  files = [...files, ...chosen.filter((file) => file !== snapshot)];
  if (!main) return run((await editor).text, introduce(shown), snapshot);
  const request = introduce({ name: main.name.replace(/\.[^.]*$/, ""), title: main.name, about: "" });
  history.replaceState(null, "", location.pathname);
  const scene = isScene ? await main.text() : await sceneToShow(main, { files });
  if (scene !== undefined) await run(scene, request, snapshot);
  else if (request === requests) sim.open(main, { files, snapshot });
}

async function showLoaded(): Promise<void> {
  const { world, view } = sim;
  // Scenes are framed for a wide screen.
  view?.zoom(Math.min(sim.clientWidth / sim.clientHeight / 1.5, 1));
  const count = world?.particles.count ?? 0;
  say("#about", `${shown.about} ${count > 64 ? `${count.toLocaleString("en")} particles.` : ""}`.trim());
  if (world?.fittedScene) await edit(world.fittedScene);
}

async function share(): Promise<void> {
  await navigator.clipboard.writeText(await linkTo((await editor).text));
  toast(`The link is copied.${files.length > 0 ? " Your own files are not in it." : ""}`);
}

async function embed(): Promise<void> {
  const { text } = await editor;
  const needed = (await checkScene(text)).join(", ");
  await navigator.clipboard.writeText(embedCode(text, shown.title));
  toast(`The HTML is copied.${needed && ` Serve ${needed} beside its page.`}`);
}

function runningWorld(): World {
  if (!sim.world) throw new Error("No scene is running");
  return sim.world;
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
strip.append(...links);

const picker = find("#files", HTMLInputElement);
const actions: Record<string, (button: HTMLElement) => unknown> = {
  run: runEdited,
  open: () => picker.click(),
  share,
  embed,
  "save-picture": async () => download(`${shown.name}.png`, await sim.toBlob()),
  "save-video": toggleRecording,
  "save-data": () => saveData(runningWorld()),
  "save-snapshot": async () => download(`${shown.name}.orbweft`, await runningWorld().snapshot()),
  "save-scene": async () => download(`${shown.name}.json`, (await editor).text),
};
for (const [id, action] of Object.entries(actions)) {
  const button = find(`#${id}`, HTMLButtonElement);
  button.onclick = () => report(() => action(button));
}
picker.onchange = () => report(() => openFiles([...(picker.files ?? [])])).finally(() => (picker.value = ""));
listenToDrops((dropped) => report(() => openFiles(dropped)));

sim.addEventListener("load", () => void report(showLoaded));
// Each brings a new canvas.
for (const event of ["load", "restore"]) sim.addEventListener(event, () => recorder?.stop());
addEventListener("hashchange", () => void report(followAddress));
void report(followAddress);
openDevice().then(
  ({ software }) => say("#notice", software ? "This browser's WebGPU runs in software, so scenes are slow." : ""),
  (error: unknown) => say("#notice", `${messageOf(error)}. Small scenes of particles run on the CPU instead.`),
);
