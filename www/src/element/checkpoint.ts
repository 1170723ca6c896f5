/** The last snapshot of a playing world, which outlives the GPU and the wasm module. */

import type { View, World } from "../index.js";

const SHORTEST_WAIT_MS = 5000;
/** A megabyte holds the thread for a few milliseconds, so saving takes a few thousandths of its time. */
const WAIT_MS_PER_BYTE = 2000 / 1e6;
/** Until the first snapshot gives the true size. */
const TYPICAL_BYTES = { particle: 64, body: 1000 };

export class Checkpoint {
  saved: { snapshot: Uint8Array; camera: Float64Array } | undefined;
  #step = 0;
  #due: number | undefined;

  /** Saves the world, if it has moved on and the time has come. A snapshot would keep hold of dragged cloth for ever. */
  renew({ world, view }: { world: World; view: View }): void {
    if (this.#due === undefined)
      this.#wait(TYPICAL_BYTES.particle * world.particles.count + TYPICAL_BYTES.body * world.bodies.count);
    else if (performance.now() > this.#due && world.steps !== this.#step && !view.isHolding)
      void this.#save(world, view);
  }

  async #save(world: World, view: View): Promise<void> {
    this.#due = Infinity;
    try {
      this.#step = world.steps;
      this.saved = { camera: view.camera, snapshot: await world.snapshot() };
      this.#wait(this.saved.snapshot.length);
    } catch {
      // The last one stands. Playing meets the same failure, and reports it.
      this.#due = undefined;
    }
  }

  #wait(bytes: number): void {
    this.#due = performance.now() + Math.max(SHORTEST_WAIT_MS, bytes * WAIT_MS_PER_BYTE);
  }
}
