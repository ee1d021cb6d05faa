// A static site on loopback, whose files a test can damage.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { onTestFinished } from "vitest";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Ways for a file to go wrong, each with what its refusal must say. */
export const DAMAGES = [
  { how: "is cut short", says: "is cut short", damage: (bytes) => bytes.subarray(0, bytes.length / 2) },
  {
    how: "has a bit changed",
    says: "fails its SHA-256 check",
    damage: (bytes) => Buffer.concat([bytes.subarray(0, -1), Buffer.of(bytes.at(-1) ^ 1)]),
  },
  {
    how: "is an HTML page",
    says: "is an HTML page",
    damage: () => Buffer.from("<!doctype html><p>Not here"),
  },
];

/**
 * Serves a folder until the test ends. Set `alter(path, bytes)` to change a file, or to withhold it.
 * Every answer may be cached for ever, as a bundler's assets usually may.
 */
export async function serveFolder(folder) {
  const site = { requests: [], alter: (path, bytes) => bytes };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, site.url).pathname.replace(/\/$/, "/index.html");
    site.requests.push(path);
    const stored = await readFile(join(folder, path)).catch(() => undefined);
    const bytes = stored && site.alter(path, stored);
    if (!bytes) return response.writeHead(404).end();
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response
      .writeHead(200, { "content-type": type, "cache-control": "max-age=31536000, immutable" })
      .end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  site.url = `http://127.0.0.1:${server.address().port}`;
  return site;
}
