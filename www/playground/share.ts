/** A scene as a link, and as HTML. */

const PREFIX = "#scene=";
/** A short link can unpack into gigabytes. */
const LONGEST_SCENE = 2 ** 22;

export async function linkTo(scene: string): Promise<string> {
  const packed = new Blob([scene]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return new URL(PREFIX + encodeURIComponent(base64), location.href).href;
}

export function isLink(hash: string): boolean {
  return hash.startsWith(PREFIX);
}

export async function sceneOf(hash: string): Promise<string> {
  let scene = "";
  try {
    const bytes = Uint8Array.from(atob(decodeURIComponent(hash.slice(PREFIX.length))), (letter) =>
      letter.charCodeAt(0),
    );
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    const reader = unpacked.pipeThrough(new TextDecoderStream()).getReader();
    for (let part; scene.length <= LONGEST_SCENE && !(part = await reader.read()).done;) scene += part.value;
  } catch (cause) {
    throw new Error("This link is damaged: it may have been cut short.", { cause });
  }
  if (scene.length > LONGEST_SCENE) throw new Error("This link holds a scene of more than 4 MB.");
  return scene;
}

export function embedCode(scene: string, alt: string): string {
  const quoted = alt.replace(/["&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);
  // JSON has "<" only inside strings, where this means the same and cannot close the script.
  const inert = scene.trim().replaceAll("<", "\\u003c");
  return `<script type="module" src="./node_modules/orbweft/dist/element.js"></script>
<orbweft-sim alt="${quoted}" controls>
  <script type="application/json">
${inert.replace(/^/gm, "    ")}
  </script>
</orbweft-sim>
`;
}
