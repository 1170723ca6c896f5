/** Gathers a scene and the files that it names. */

import { showcase, Source } from "../generated/orbweft.js";
import type { Scene } from "../generated/scene.js";
import { Downloads } from "./download.js";
import { loadWasm } from "./runtime.js";

/** A scene as an object or as JSON text, or the address or `File` of a scene document or of bare data. */
export type SceneInput = Scene | string | URL | File;

export interface SourceOptions {
  /** Files that the scene names, found by their names in place of a download. */
  files?: Iterable<File>;
  /** What the files of a scene without an address are relative to. By default the page. */
  baseUrl?: string | URL;
  signal?: AbortSignal;
  /** Told the bytes that have arrived, of all those known so far. */
  onProgress?: (loaded: number, total: number) => void;
}

/** wasm has 4 GiB in all, and a file is held beside what is made from it. */
const LARGEST_FILE = 2 ** 30;

const lastPart = (path: string) => path.slice(path.lastIndexOf("/") + 1);

function checkSize(name: string, bytes: number): void {
  if (bytes > LARGEST_FILE)
    throw new Error(`${name}: a page reads files of up to 1 GiB; the orbweft command reads more`);
}

async function bytesOf(file: File): Promise<Uint8Array> {
  checkSize(file.name, file.size);
  return new Uint8Array(await file.arrayBuffer());
}

/** JSON would turn NaN into null, which passes for a value left out, and a typed array into an object. */
function plain(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return `${value}`;
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

/** Rejects with the first mistake in a scene document, without reading its files. */
export async function checkScene(text: string): Promise<void> {
  await loadWasm();
  Source.parse(text).free();
}

/** A scene document that shows a mesh or a grid. Give the file to `World.create` with it. Other files need none. */
export async function sceneToShow(file: File): Promise<string | undefined> {
  await loadWasm();
  return showcase(file.name, await bytesOf(file));
}

export async function readSource(scene: SceneInput, options: SourceOptions): Promise<Source> {
  if (!scene) throw new Error("scene: an object, an address or a File is needed");
  const downloads = new Downloads(options.signal, options.onProgress);
  const page = (globalThis.document as Document | undefined)?.baseURI ?? location.href;
  let base = new URL(options.baseUrl ?? "", page).href;

  const open = async (): Promise<() => Source> => {
    if (scene instanceof File) {
      const bytes = await bytesOf(scene);
      return () => Source.fromFile(scene.name, bytes);
    }
    if (typeof scene === "string" && scene.trimStart().startsWith("{")) return () => Source.parse(scene);
    if (typeof scene !== "string" && !(scene instanceof URL)) return () => Source.parse(JSON.stringify(scene, plain));
    const address = new URL(scene, base);
    const { bytes, url } = await downloads.get(address);
    const name = lastPart(address.pathname);
    checkSize(name, bytes.length);
    if (url.startsWith("http")) base = url;
    return () => Source.fromFile(name, bytes);
  };
  const [parse] = await Promise.all([open(), loadWasm()]);
  const source = parse();

  const given = new Map(Array.from(options.files ?? [], (file) => [file.name, file]));
  const read = async (name: string) => {
    const file = given.get(lastPart(name));
    const bytes = file ? await bytesOf(file) : (await downloads.get(new URL(name, base))).bytes;
    checkSize(name, bytes.length);
    return { name, bytes };
  };
  try {
    for (const { name, bytes } of await Promise.all(source.missingFiles().map(read))) source.addFile(name, bytes);
    return source;
  } catch (error) {
    source.free();
    throw error;
  }
}
