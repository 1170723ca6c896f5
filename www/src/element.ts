/** Defines `<orbweft-sim>`, wherever there are custom elements. */

import { OrbweftSim } from "./element/sim.js";

export { OrbweftSim };
export { configure } from "./runtime.js";

declare global {
  interface HTMLElementTagNameMap {
    "orbweft-sim": OrbweftSim;
  }
}

if ("customElements" in globalThis && !customElements.get("orbweft-sim"))
  customElements.define("orbweft-sim", OrbweftSim);
