/** A cloth as a three.js mesh. */

import { attribute, faceDirection, transformNormalToView } from "three/tsl";
import { BufferAttribute, BufferGeometry, DoubleSide, Mesh, MeshStandardNodeMaterial } from "three/webgpu";
import type { ClothSurface, World } from "../index.js";
import { sharedStorage } from "./storage.js";

/** All the cloths of a world are drawn from one buffer. */
const surfaces = new WeakMap<World, ClothSurface>();

/** One of a world's cloths, with its mesh's texture coordinates. */
export class ClothMesh extends Mesh {
  /** Sets the material's `positionNode` and `normalNode`. The rest of it is the caller's. */
  constructor(world: World, cloth = 0, material = new MeshStandardNodeMaterial({ side: DoubleSide })) {
    const { indices, uvs, slots } = world.cloths.topology(cloth);
    const cornerSlots = indices.map((vertex) => slots[vertex] ?? 0);
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(new Float32Array(3 * indices.length), 3))
      .setAttribute("slot", new BufferAttribute(cornerSlots, 1));
    if (uvs.length > 0) geometry.setAttribute("uv", new BufferAttribute(uvs, 2));
    super(geometry, material);

    const surface = surfaces.get(world) ?? world.cloths.surface();
    surfaces.set(world, surface);
    const vectors = sharedStorage(world, "vec4", () => surface.update());
    const first = attribute<"uint">("slot", "uint").mul(2);
    material.positionNode = vectors.element(first).xyz;
    const normal = transformNormalToView(vectors.element(first.add(1)).xyz).toVarying();
    material.normalNode = normal.normalize().mul(faceDirection);
    this.frustumCulled = false;
  }
}
