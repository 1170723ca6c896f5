// Serves a folder on loopback: `serve.mjs FOLDER`. It needs nothing but Node.js, so a bare GPU machine can run it.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webp": "image/webp",
};

/** `routes` maps a path to a folder (if it ends in a slash), or to a function that answers the request. */
export async function serve(routes, port = 0) {
  const answer = async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    if (typeof routes[path] === "function") return routes[path](request, response);
    const prefix = Object.keys(routes).find((prefix) => typeof routes[prefix] === "string" && path.startsWith(prefix));
    const inside = normalize(`/${path.slice(prefix.length)}${path.endsWith("/") ? "index.html" : ""}`);
    const body = await readFile(join(routes[prefix], inside));
    const type = TYPES[extname(inside)] ?? "application/octet-stream";
    response.writeHead(200, { "Content-Type": type, "Content-Length": body.length }).end(body);
  };
  const server = createServer((request, response) =>
    answer(request, response).catch(() => response.writeHead(404).end()),
  );
  await new Promise((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** A route that answers with some HTML. */
export const page = (html, headers) => (_, response) =>
  response.writeHead(200, { "Content-Type": TYPES[".html"], ...headers }).end(`<!doctype html>${html}`);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { url } = await serve({ "/": process.argv[2] }, Number(process.env.PORT ?? 8080));
  console.log(`Orbweft is at ${url}/`);
}
