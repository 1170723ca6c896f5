/** The `<orbweft-sim>` element: its attributes, events and life cycle. */

import type { SceneInput, View, World, WorldOptions } from "../index.js";
import { Chrome } from "./chrome.js";
import { Run } from "./run.js";

// Servers import this too, and have no HTMLElement.
const Base = (globalThis.HTMLElement as typeof HTMLElement | undefined) ?? (Object as unknown as typeof HTMLElement);

const TEXTS = ["src", "alt", "poster", "loading", "plots"];
const FLAGS = ["paused", "controls"];

/** A simulation in a page. It fires `load`, `progress`, `error`, `restore`, `play` and `pause`. */
export class OrbweftSim extends Base {
  static readonly observedAttributes = ["src", "alt", "poster", "loading", "paused"];

  /** The address of a scene, or of bare data. Without it, a child `<script type="application/json">` is the scene. */
  declare src: string;
  /** What the simulation shows, for those who cannot see it. */
  declare alt: string;
  /** A picture to show until the scene has loaded, or if it cannot run. */
  declare poster: string;
  /** "eager" loads at once. Otherwise loading waits until the element nears the screen. */
  declare loading: string;
  /** Plots to show besides the scene's own, such as "energy stepTime". */
  declare plots: string;
  declare paused: boolean;
  /** Shows the buttons, sliders and plots. */
  declare controls: boolean;

  static {
    for (const name of [...TEXTS, ...FLAGS]) {
      const isFlag = FLAGS.includes(name);
      Object.defineProperty(this.prototype, name, {
        get(this: HTMLElement) {
          return isFlag ? this.hasAttribute(name) : (this.getAttribute(name) ?? "");
        },
        set(this: HTMLElement, value: string | undefined) {
          if (isFlag || !value) this.toggleAttribute(name, Boolean(value));
          else this.setAttribute(name, value);
        },
      });
    }
  }

  readonly #chrome = new Chrome(this, {
    toggle: () => (this.paused = !this.paused),
    step: () => this.step(),
    reset: () => this.reset(),
  });
  readonly #nearScreen = this.#watchScreen("50%", (isNear) => (this.#isNear = isNear));
  readonly #onScreen = this.#watchScreen("0px", (isVisible) => (this.#isVisible = isVisible));
  readonly #inlineScene = new MutationObserver(() => {
    if (!this.src && !this.#opened && this.#inlineText() !== this.#startedText) this.reset();
  });
  #startedText: string | undefined;
  #isNear = false;
  #isVisible = false;
  #hasConnected = false;
  #opened: [SceneInput, WorldOptions] | undefined;
  /** Present from the start of a load until the scene is dropped. */
  #run: Run | undefined;

  /** The running world, from the `load` event on. The element destroys it when it is done with it. */
  get world(): World | undefined {
    return this.#run?.playback?.world;
  }

  /** The world's camera and picture. */
  get view(): View | undefined {
    return this.#run?.playback?.view;
  }

  /** Why the scene is not running, from the `error` event on. */
  get error(): Error | undefined {
    return this.#run?.error;
  }

  play(): void {
    this.paused = false;
  }

  pause(): void {
    this.paused = true;
  }

  /** Pauses, and takes some steps. */
  step(steps = 1): void {
    this.pause();
    this.world?.step(steps);
  }

  /** Starts the scene again. */
  reset(): void {
    this.#drop();
    this.#updateSoon();
  }

  /** Runs anything that `World.create` takes, until `src` next changes. */
  open(scene: SceneInput, options: WorldOptions = {}): void {
    this.#opened = [scene, options];
    this.reset();
  }

  /** The present picture, as a PNG. */
  async toBlob(): Promise<Blob> {
    if (!this.view) throw new Error("No scene is running");
    const picture = await this.view.read();
    const canvas = new OffscreenCanvas(picture.width, picture.height);
    canvas.getContext("2d")?.putImageData(picture, 0, 0);
    return canvas.convertToBlob();
  }

  connectedCallback(): void {
    if (!this.#hasConnected) {
      this.#hasConnected = true;
      // What a page set before the element was defined hides the accessors.
      for (const name of [...TEXTS, ...FLAGS].filter((name) => Object.hasOwn(this, name))) {
        const value: unknown = Reflect.get(this, name);
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
      if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.pause();
    }
    this.#nearScreen.observe(this);
    this.#onScreen.observe(this);
    this.#inlineScene.observe(this, { childList: true, characterData: true, subtree: true });
    this.#updateSoon();
  }

  disconnectedCallback(): void {
    // An element that is only being moved comes straight back, and keeps its world.
    queueMicrotask(() => {
      if (this.isConnected) return;
      for (const observer of [this.#nearScreen, this.#onScreen, this.#inlineScene]) observer.disconnect();
      this.#isNear = this.#isVisible = false;
      this.#drop();
      this.#chrome.showPoster();
    });
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (old === value) return;
    this.#chrome.describe(this.alt, this.poster, this.paused);
    if (name === "paused") this.dispatchEvent(new Event(this.paused ? "pause" : "play"));
    if (name === "loading") this.#updateSoon();
    if (name === "src") {
      this.#opened = undefined;
      this.reset();
    }
  }

  #watchScreen(rootMargin: string, note: (isInside: boolean) => void): IntersectionObserver {
    const onChange = (entries: IntersectionObserverEntry[]) => {
      note(entries.at(-1)?.isIntersecting ?? false);
      this.#update();
    };
    return new IntersectionObserver(onChange, { rootMargin });
  }

  /** Several attributes may change together, and only the outcome should load. */
  #updateSoon(): void {
    queueMicrotask(() => this.#update());
  }

  #update(): void {
    if (this.isConnected && !this.#run && (this.#isNear || this.loading === "eager")) this.#start();
    if (this.#run) this.#run.isVisible = this.#isVisible;
  }

  #inlineText(): string | undefined {
    return this.querySelector('script[type="application/json"]')?.textContent;
  }

  #start(): void {
    const inline = (this.#startedText = this.#inlineText());
    const [scene, options] = this.#opened ?? [this.src || (inline && new File([inline], "scene.json")), {}];
    if (scene) this.#run = new Run(this, this.#chrome, scene, options);
    else this.#chrome.showPoster();
  }

  #drop(): void {
    this.#run?.end();
    this.#run = undefined;
  }
}
