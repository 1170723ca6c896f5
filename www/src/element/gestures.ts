/** Turns the mouse, touch and keys into moves of the camera, and drags of what lies under the pointer. */

import type { View } from "../../generated/orbweft.js";

/** Acts on the view, and has it drawn again. */
type Act = (action: (view: View) => unknown) => void;

const KEY_DRAG = 0.04;
const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-KEY_DRAG, 0],
  ArrowRight: [KEY_DRAG, 0],
  ArrowUp: [0, -KEY_DRAG],
  ArrowDown: [0, KEY_DRAG],
};
const ZOOMS: Partial<Record<string, number>> = { "+": 1.15, "=": 1.15, "-": 1 / 1.15 };

export function listenToGestures(canvas: HTMLCanvasElement, act: Act, signal: AbortSignal): void {
  const pointers = new Map<number, PointerEvent>();
  /** What the pointer that is down does. It waits while the GPU looks for something to hold. */
  let mode: "camera" | "wait" | "hold" = "camera";
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ) => {
    canvas.addEventListener(type, listener, { signal, passive: false });
  };
  const pixel = (event: PointerEvent): [number, number] => [
    (event.offsetX * canvas.width) / canvas.clientWidth,
    (event.offsetY * canvas.height) / canvas.clientHeight,
  ];

  on("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    mode = pointers.size === 1 && event.button === 0 && !event.shiftKey ? "wait" : "camera";
    act(async (view) => {
      if (mode === "camera") return view.release();
      const isHeld = await view.grab(...pixel(event));
      if (mode === "wait") mode = isHeld ? "hold" : "camera";
      else view.release();
    });
  });

  on("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || mode === "wait") return;
    pointers.set(event.pointerId, event);
    const side = Math.min(canvas.clientWidth, canvas.clientHeight);
    const [right, down] = [(event.clientX - last.clientX) / side, (event.clientY - last.clientY) / side];
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    act((view) => {
      if (other) {
        const gap = (pointer: PointerEvent) =>
          Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY);
        view.zoom(gap(event) / gap(last));
        view.pan(right / 2, down / 2);
      } else if (mode === "hold") view.drag(...pixel(event));
      else if (event.shiftKey || event.buttons > 1) view.pan(right, down);
      else view.orbit(right, down);
    });
  });

  on("lostpointercapture", (event) => {
    pointers.delete(event.pointerId);
    mode = "camera";
    act((view) => view.release());
  });

  on("wheel", (event) => {
    // The page scrolls until the visitor has chosen the picture. A touchpad's pinch comes with ctrlKey.
    if (!event.ctrlKey && !canvas.matches(":focus")) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    act((view) => view.zoom(Math.exp(-Math.max(-150, Math.min(150, pixels * (event.ctrlKey ? 5 : 1))) / 600)));
  });

  on("keydown", (event) => {
    const [arrow, zoom] = [ARROWS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || zoom || event.key === "Home")) return;
    event.preventDefault();
    act((view) => {
      if (zoom) view.zoom(zoom);
      else if (arrow) view[event.shiftKey ? "pan" : "orbit"](...arrow);
      else view.resetCamera();
    });
  });

  on("dblclick", () => act((view) => view.resetCamera()));
  on("contextmenu", (event) => event.preventDefault());
}
