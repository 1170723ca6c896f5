/** Builds an element. Strings among the children become text, never markup. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** A drawing of one path. */
export function graphic(viewBox: string, d = ""): { svg: SVGSVGElement; path: SVGPathElement } {
  const SVG = "http://www.w3.org/2000/svg";
  const [svg, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  svg.setAttribute("viewBox", viewBox);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", d);
  svg.append(path);
  return { svg, path };
}

/** A number in a few characters, whatever its size. */
export function brief(value: number, digits = 3): string {
  const size = Math.abs(value);
  const text =
    size >= 1e5 || (size < 1e-3 && size > 0) ? value.toExponential(digits - 1) : `${Number(value.toPrecision(digits))}`;
  return text.replaceAll("-", "−").replace("+", "");
}
