/** Draws a world in three.js, from the world's own buffers. Give its WebGPURenderer `{ device: world.device }`. */

export { BodyInstances } from "./three/bodies.js";
export { ClothMesh } from "./three/cloth.js";
export { ParticlePoints } from "./three/particles.js";
export { sharedStorage } from "./three/storage.js";
export { SkinDriver } from "./three/skin.js";
