/** Rigid bodies as three.js instances. */

import { attribute, cross, Fn, mix, normalLocal, positionGeometry, select, uint, uniform } from "three/tsl";
import * as THREE from "three/webgpu";
import type { BodyModel, World } from "../index.js";
import { sharedStorage } from "./storage.js";

const SLOTS = 2 ** 24;

function turn(rotation: THREE.Node<"vec4">, vector: THREE.Node<"vec3">): THREE.Node<"vec3"> {
  return vector.add(cross(rotation.xyz, cross(rotation.xyz, vector).add(vector.mul(rotation.w))).mul(2));
}

function geometryOf({ handles, positions, normals, indices, centreOfMass, color }: BodyModel): THREE.BufferGeometry {
  const linear = new THREE.Color().fromArray(color).convertSRGBToLinear().toArray();
  const slots = Float32Array.from(handles, (handle) => handle % SLOTS);
  const geometry = new THREE.InstancedBufferGeometry()
    .setIndex(new THREE.BufferAttribute(indices, 1))
    .setAttribute("position", new THREE.BufferAttribute(positions, 3))
    .setAttribute("normal", new THREE.BufferAttribute(normals, 3))
    .setAttribute(
      "color",
      new THREE.BufferAttribute(
        positions.map((_, index) => linear[index % 3] ?? 1),
        3,
      ),
    )
    .setAttribute("slot", new THREE.InstancedBufferAttribute(slots, 1))
    .translate(...new THREE.Vector3().fromArray(centreOfMass).negate().toArray());
  return Object.assign(geometry, { instanceCount: handles.length });
}

/** A world's visible bodies, as one instanced mesh for each kind. It keeps up as bodies come and go. */
export class BodyInstances extends THREE.Group {
  readonly #bodies: World["bodies"];
  /** The caller may add children of its own. */
  readonly #meshes: THREE.Mesh[] = [];
  #revision: number | undefined;

  /** Sets the material's `positionNode`. With `vertexColors` it shows the bodies' own colours. */
  constructor(
    world: World,
    readonly material: THREE.NodeMaterial = new THREE.MeshStandardNodeMaterial({ vertexColors: true }),
  ) {
    super();
    const bodies = (this.#bodies = world.bodies);
    const first = uint(attribute("slot", "float")).mul(2);
    const pose = (side: "poses" | "previousPoses") => {
      const poses = sharedStorage(world, "vec4", () => bodies.buffers[side]);
      return { centre: poses.element(first).xyz, rotation: poses.element(first.add(1)) };
    };
    const [before, now] = [pose("previousPoses"), pose("poses")];
    const blend = uniform(1).onRenderUpdate(() => world.blend);
    const scale = uniform(1).onRenderUpdate(() => bodies.buffers.scale);
    const origin = uniform(new THREE.Vector3()).onRenderUpdate((_, { value }) =>
      value.fromArray(bodies.buffers.origin),
    );
    material.positionNode = Fn(() => {
      // A rotation has two quaternions, and only the nearer gives the short way round.
      const nearer = before.rotation.mul(select(before.rotation.dot(now.rotation).lessThan(0), -1, 1));
      const rotation = mix(nearer, now.rotation, blend).normalize();
      normalLocal.assign(turn(rotation, normalLocal));
      return turn(rotation, positionGeometry)
        .add(mix(before.centre, now.centre, blend).mul(scale))
        .add(origin);
    })();
  }

  override updateMatrixWorld(force?: boolean): void {
    if (this.#revision !== this.#bodies.revision) {
      this.dispose();
      this.#revision = this.#bodies.revision;
      for (const model of this.#bodies.models()) {
        const mesh = new THREE.Mesh(geometryOf(model), this.material);
        mesh.frustumCulled = false;
        mesh.castShadow = mesh.receiveShadow = true;
        this.#meshes.push(mesh);
        this.add(mesh);
      }
    }
    super.updateMatrixWorld(force);
  }

  /** Frees the meshes' geometry. */
  override dispose(): void {
    for (const mesh of this.#meshes.splice(0)) mesh.removeFromParent().geometry.dispose();
    this.#revision = undefined;
  }
}
