/** What the element shows around its picture: the poster, progress, messages and buttons. */

import { create, graphic } from "./dom.js";
import styles from "./styles.css";

const ICONS = {
  Play: "M8 5v14l11-7z",
  Pause: "M7 5h4v14H7zm6 0h4v14h-4z",
  Step: "M6 6v12l9-6zm10 0h2.5v12H16z",
  Reset: "M12 5V2L7.5 6 12 10V7a5.5 5.5 0 1 1-5.5 5.5h-2A7.5 7.5 0 1 0 12 5z",
};
const KEYS = "Arrow keys turn the view, plus and minus zoom, Home restores it, and Space plays or pauses.";

let sheet: CSSStyleSheet | undefined;

function label(button: HTMLButtonElement, name: keyof typeof ICONS): HTMLButtonElement {
  button.ariaLabel = button.title = name;
  button.replaceChildren(graphic("0 0 24 24", ICONS[name]).svg);
  return button;
}

export class Chrome {
  readonly #poster = create("img", { part: "poster", alt: "", hidden: "" });
  readonly #progress = create("progress", { part: "progress", "aria-label": "Loading", hidden: "" });
  readonly #message = create("p", { part: "message", role: "alert" });
  readonly #stage = create("div", { id: "stage" });
  readonly #toggle: HTMLButtonElement;
  #alt = "";

  constructor(host: HTMLElement, actions: Record<"toggle" | "step" | "reset", () => void>) {
    const button = (name: keyof typeof ICONS, action: () => void) => {
      const element = label(create("button", { part: "button", type: "button" }), name);
      element.addEventListener("click", action);
      return element;
    };
    this.#toggle = button("Pause", actions.toggle);
    const buttons = [this.#toggle, button("Step", actions.step), button("Reset", actions.reset)];
    const controls = create("div", { part: "controls", role: "group", "aria-label": "Playback" }, ...buttons);
    this.#stage.addEventListener("keydown", (event) => {
      if (event.key !== " " || !(event.target instanceof HTMLCanvasElement)) return;
      event.preventDefault();
      actions.toggle();
    });

    const root = host.attachShadow({ mode: "open" });
    // A Content-Security-Policy would block a <style> element.
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    root.append(
      this.#poster,
      this.#stage,
      controls,
      this.#progress,
      this.#message,
      create("p", { id: "keys", hidden: "" }, KEYS),
    );
  }

  static canvas([width, height]: [number, number]): HTMLCanvasElement {
    const roles = { tabindex: "0", role: "img", "aria-roledescription": "simulation", "aria-describedby": "keys" };
    return create("canvas", { part: "canvas", width: `${width}`, height: `${height}`, ...roles });
  }

  describe(alt: string, poster: string, paused: boolean): void {
    this.#poster.alt = this.#alt = alt;
    this.#poster.hidden = !poster;
    if (poster && this.#poster.getAttribute("src") !== poster) this.#poster.src = poster;
    this.#stage.querySelector("canvas")?.setAttribute("aria-label", alt || "Simulation");
    label(this.#toggle, paused ? "Play" : "Pause");
  }

  /** The last picture stays until the next is ready. */
  showLoading(share?: number): void {
    this.#progress.hidden = false;
    this.#message.textContent = "";
    if (share === undefined) this.#progress.removeAttribute("value");
    else this.#progress.value = share;
  }

  showPicture(canvas: HTMLCanvasElement, panel: HTMLElement): void {
    const hadFocus = this.#stage.matches(":focus-within");
    canvas.ariaLabel = this.#alt || "Simulation";
    this.#stage.replaceChildren(canvas, panel);
    this.#progress.hidden = true;
    if (hadFocus) canvas.focus({ preventScroll: true });
  }

  showPoster(message = ""): void {
    this.#stage.replaceChildren();
    this.#progress.hidden = true;
    this.#message.textContent = message;
  }
}
