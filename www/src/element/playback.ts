/** One world on one canvas: its frames, its size and its end. */

import type { View, World } from "../../generated/orbweft.js";
import { release } from "../runtime.js";
import { listenToGestures } from "./gestures.js";
import { Panel } from "./panel.js";

/** A 4K screen. The picture's buffers would pass WebGPU's default limits not far above it. */
const MOST_PIXELS = 3840 * 2160;
const LONGEST_SIDE = 8192;
const MEASURE_EVERY_MS = 250;

/** The size in device pixels at which to draw in a box of the page. */
export function pixelSize(box: HTMLElement): [number, number] {
  const [width, height] = [Math.max(box.clientWidth, 1), Math.max(box.clientHeight, 1)];
  const ratio = Math.min(
    devicePixelRatio,
    Math.sqrt(MOST_PIXELS / (width * height)),
    LONGEST_SIDE / Math.max(width, height),
  );
  return [Math.max(Math.round(width * ratio), 1), Math.max(Math.round(height * ratio), 1)];
}

export class Playback {
  readonly panel: Panel;
  readonly #ended = new AbortController();
  readonly #resizes = new ResizeObserver(() => (this.#pixelRatio = 0));
  /** What the picture on the canvas was drawn for. */
  #pixelRatio = devicePixelRatio;
  #mustDraw = true;
  #measuredStep: number | undefined;
  #nextMeasure = performance.now() + MEASURE_EVERY_MS;

  constructor(
    readonly world: World,
    readonly view: View,
    readonly canvas: HTMLCanvasElement,
    morePlots: string[],
    private readonly onError: (error: unknown) => void,
  ) {
    this.panel = new Panel(world, morePlots);
    this.#resizes.observe(canvas);
    listenToGestures(canvas, (action) => void this.#attempt(() => action(view)), this.#ended.signal);
    view.frame(0);
  }

  /** Draws again if anything has changed, after playing for `seconds`. */
  tick(seconds: number): void {
    const { world, view, canvas } = this;
    this.panel.applyChanges();
    if (this.#pixelRatio !== devicePixelRatio && canvas.clientWidth > 0) {
      view.resize(...pixelSize(canvas));
      this.#pixelRatio = devicePixelRatio;
    }
    if (seconds > 0 || this.#mustDraw || view.isStale) this.#mustDraw = !view.frame(seconds);
    if (this.#measuredStep !== world.steps && performance.now() > this.#nextMeasure)
      void this.#attempt(() => this.#measure());
  }

  destroy(): void {
    this.#ended.abort();
    this.#resizes.disconnect();
    release(this.view, this.world);
  }

  async #measure(): Promise<void> {
    [this.#measuredStep, this.#nextMeasure] = [this.world.steps, Infinity];
    // This finds a blow-up even while paused, and names its system where a total could not.
    await this.world.idle();
    // Steps that met a full list have been taken again since they were drawn.
    this.#mustDraw = true;
    if (this.panel.isPlotting) this.panel.plot(await this.world.readDiagnostics());
    this.#nextMeasure = performance.now() + Math.max(MEASURE_EVERY_MS, 10 * this.world.stepTime);
  }

  async #attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (!this.#ended.signal.aborted) this.onError(error);
    }
  }
}
