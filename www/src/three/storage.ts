/** Lends GPU buffers to three.js. */

import { storage } from "three/tsl";
import { StorageBufferAttribute, type Renderer, type StorageBufferNode } from "three/webgpu";

/** The one internal of three.js that is relied on: an attribute that already has a buffer keeps it. */
interface Backend {
  device?: GPUDevice;
  get(attribute: StorageBufferAttribute): { buffer?: GPUBuffer };
}

type Item = "vec4" | "vec2" | "float" | "uint";

const attributes = new WeakMap<GPUBuffer, StorageBufferAttribute>();

function lend(renderer: Renderer, device: GPUDevice | undefined, buffer: GPUBuffer): StorageBufferAttribute {
  const backend = renderer.backend as unknown as Backend;
  if (!device || backend.device !== device) {
    throw new Error("three.js must draw with the world's device: new WebGPURenderer({ device: world.device })");
  }
  const attribute = attributes.get(buffer) ?? new StorageBufferAttribute(1, 4);
  attributes.set(buffer, attribute);
  backend.get(attribute).buffer = buffer;
  return attribute;
}

/** A TSL array that reads whichever buffer `current` gives at each draw, since a world's buffers swap and grow. */
export function sharedStorage<Type extends Item>(
  world: { device: GPUDevice | undefined },
  type: Type,
  current: () => GPUBuffer,
): StorageBufferNode<Type> {
  const node = storage(new StorageBufferAttribute(1, 4), type as "vec4").toReadOnly();
  node.onRenderUpdate(({ renderer }) => (renderer ? lend(renderer, world.device, current()) : node.value));
  return node as unknown as StorageBufferNode<Type>;
}
