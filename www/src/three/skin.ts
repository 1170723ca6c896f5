/** A three.js skeleton as what wears cloth. */

import type { Bone, SkinnedMesh } from "three/webgpu";
import type { World } from "../index.js";

/** Lets a `SkinnedMesh` move a figure made from the same file, and so its colliders and the cloth that it wears. */
export class SkinDriver {
  readonly #figures: World["figures"];
  readonly #bones: Bone[];
  #hasPosed = false;

  constructor(
    world: World,
    { skeleton }: SkinnedMesh,
    readonly figure = 0,
  ) {
    this.#figures = world.figures;
    this.#bones = this.#figures.boneNames(figure).map((name, index) => {
      // three.js's loader changes some names, and keeps the file's in userData.
      const named = skeleton.bones.find((bone) => (bone.userData.name ?? bone.name) === name);
      const bone = name ? named : skeleton.bones[index];
      if (!bone) throw new Error(`figures[${figure}]: the SkinnedMesh has no bone "${name || index}"`);
      return bone;
    });
  }

  /** Call this after animating the mesh and before stepping. With `teleport`, as at first, the cloth jumps along. */
  update(teleport = !this.#hasPosed): void {
    for (const bone of this.#bones) bone.updateWorldMatrix(true, false);
    this.#figures.setBones(
      this.figure,
      this.#bones.flatMap((bone) => bone.matrixWorld.elements),
      teleport,
    );
    this.#hasPosed = true;
  }
}
