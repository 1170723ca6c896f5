/** Gathers a scene and the files that it names. */

import { Source } from "../generated/orbweft.js";
import type { Scene } from "../generated/scene.js";
import { checkSize, Downloads } from "./download.js";
import { loadWasm, release } from "./runtime.js";

/** A scene as an object or as JSON text, or the address or `File` of a scene document or of bare data. */
export type SceneInput = Scene | string | URL | Blob;

export interface SourceOptions {
  /** Files that the scene names, found by their names in place of a download. */
  files?: Iterable<File>;
  /** What the files of a scene without an address are relative to. By default the page. */
  baseUrl?: string | URL;
  signal?: AbortSignal;
  /** Told the bytes that have arrived, of all those known so far. */
  onProgress?: (loaded: number, total: number) => void;
}

const lastPart = (path: string) => path.replace(/.*[/\\]/, "");

export async function bytesOf(data: Blob | Uint8Array | ArrayBuffer): Promise<Uint8Array> {
  if (!(data instanceof Blob)) return data instanceof Uint8Array ? data : new Uint8Array(data);
  checkSize(data instanceof File ? data.name : "file", data.size);
  return new Uint8Array(await data.arrayBuffer());
}

/** Rejects with the first mistake in a scene document, or gives the names of its files without reading them. */
export async function checkScene(scene: Scene | string): Promise<string[]> {
  await loadWasm();
  const source = Source.parse(scene);
  const files = source.missingFiles();
  source.free();
  return files;
}

/** A scene document that shows a mesh or a grid. Give the file to `World.create` with it. Other files need none. */
export async function sceneToShow(file: File, options: SourceOptions = {}): Promise<string | undefined> {
  // Any scene that names the file gathers those that it names in turn.
  const naming: Scene = { version: 1, dt: 1, figures: [{ file: file.name }] };
  const source = await readSource(naming, { ...options, files: [...(options.files ?? []), file] });
  try {
    return source.showcase(file.name);
  } finally {
    release(source);
  }
}

export async function readSource(scene: SceneInput, options: SourceOptions): Promise<Source> {
  if (!scene) throw new Error("scene: an object, an address or a File is needed");
  const downloads = new Downloads(options.signal, options.onProgress);
  const page = (globalThis.document as Document | undefined)?.baseURI ?? location.href;
  let base = new URL(options.baseUrl ?? "", page).href;

  const open = async (): Promise<() => Source> => {
    if (scene instanceof Blob) {
      const bytes = await bytesOf(scene);
      return () => Source.fromFile(scene instanceof File ? scene.name : "file", bytes);
    }
    const isAddress = scene instanceof URL || (typeof scene === "string" && !scene.trimStart().startsWith("{"));
    if (!isAddress) return () => Source.parse(scene);
    const address = new URL(scene, base);
    const { bytes, url } = await downloads.get(address);
    const name = lastPart(address.pathname);
    if (url.startsWith("http")) base = url;
    return () => Source.fromFile(name, bytes);
  };
  const [parse] = await Promise.all([open(), loadWasm()]);
  const source = parse();

  const given = [...(options.files ?? [])];
  const read = async (name: string) => {
    const fits = (spell: (name: string) => string) =>
      given.findLast((file) => spell(file.name) === spell(lastPart(name)));
    const file = fits(String) ?? fits((name) => name.toLowerCase());
    const bytes = file ? await bytesOf(file) : (await downloads.get(new URL(name, base))).bytes;
    return { name, bytes };
  };
  try {
    // A glTF file may name others.
    for (let names; (names = source.missingFiles()).length > 0;)
      for (const { name, bytes } of await Promise.all(names.map(read))) source.addFile(name, bytes);
    return source;
  } catch (error) {
    release(source);
    throw error;
  }
}
