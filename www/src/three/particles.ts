/** Particles as three.js points. */

import { instanceIndex, mix, uint, uniform } from "three/tsl";
import { PointsNodeMaterial, Sprite, Vector3 } from "three/webgpu";
import type { World } from "../index.js";
import { sharedStorage } from "./storage.js";

/** A world's particles. They are instances of a sprite, because WebGPU's own points are one pixel wide. */
export class ParticlePoints extends Sprite {
  /** Sets the material's `positionNode`. The rest of it is the caller's. */
  constructor(world: World, material = new PointsNodeMaterial({ size: 2, sizeAttenuation: false })) {
    super(material);
    const { particles } = world;
    const at = (side: "positions" | "previousPositions") =>
      sharedStorage(world, "vec4", () => particles.buffers[side]).element(uint(instanceIndex)).xyz;
    const blend = uniform(1).onRenderUpdate(() => world.blend);
    const origin = uniform(new Vector3()).onRenderUpdate((_, { value }) => value.fromArray(particles.buffers.origin));
    material.positionNode = mix(at("previousPositions"), at("positions"), blend)
      .mul(particles.buffers.scale)
      .add(origin);
    this.count = particles.count;
    this.frustumCulled = false;
  }
}
