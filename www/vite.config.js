import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { defineConfig } from "vite";
import { reportTemplate } from "../scripts/build-report.mjs";
import { referenceReplies } from "./reference-replies.js";
import { publishedEntries, target } from "./resolve.js";

/** @param {string} reach Where a page may send requests. */
const policy = (reach) =>
  `default-src 'self'; connect-src ${reach}; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'`;

/** A worker takes its policy from its script's headers, and not from the page. */
const ASSET_HEADERS = {
  "Content-Security-Policy": policy("'self'"),
  "Cache-Control": "public, max-age=31536000, immutable",
};

/** @returns {import("vite").Plugin} */
const securityPolicy = () => ({
  name: "security-policy",
  transformIndexHtml(_, { path }) {
    const content = policy(path.endsWith("relay.html") ? "http: https:" : "'self'");
    return [{ tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content } }];
  },
  generateBundle() {
    const lines = Object.entries(ASSET_HEADERS).map(([name, value]) => `  ${name}: ${value}\n`);
    this.emitFile({ type: "asset", fileName: "_headers", source: `/assets/*\n${lines.join("")}` });
  },
  configurePreviewServer({ middlewares }) {
    middlewares.use("/assets", (_, response, next) => {
      response.setHeaders(new Map(Object.entries(ASSET_HEADERS)));
      next();
    });
  },
});

/** @returns {import("vite").Plugin} */
const report = () => ({
  name: "report-template",
  resolveId: (source) => (source === "virtual:report-template" ? `\0${source}` : undefined),
  load: async (id) =>
    id === "\0virtual:report-template"
      ? `export default ${JSON.stringify(await reportTemplate())}`
      : undefined,
});

/** @param {string | Uint8Array} content */
const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/**
 * Writes the service worker, which keeps every asset but the weights. The library keeps those that it loads.
 * @returns {import("vite").Plugin}
 */
const offline = () => ({
  name: "offline",
  enforce: "post",
  generateBundle(_, bundle) {
    const weights = readFileSync(new URL("../models/weights/manifest.json", import.meta.url), "utf8");
    const assets = Object.values(bundle)
      .filter((file) => file.fileName.startsWith("assets/"))
      .filter((file) => file.type === "chunk" || !weights.includes(sha256(file.source)))
      .map((file) => file.fileName);
    const files = ["./", "relay.html", "icon.svg", ...assets.sort()];
    const pages = Object.values(bundle).filter(({ fileName }) => fileName.endsWith(".html"));
    const version = sha256(JSON.stringify([files, pages.map((page) => "source" in page && page.source)]));
    const code = readFileSync(new URL("service-worker.js", import.meta.url), "utf8");
    const source = `const BUILD = ${JSON.stringify({ version, files })};\n${code}`;
    this.emitFile({ type: "asset", fileName: "service-worker.js", source });
  },
});

/** The report is bundled inside a plugin, which is meant to take a while. */
const checks = { bundlerTimings: false };

export default defineConfig({
  root: import.meta.dirname,
  base: "./",
  appType: "mpa",
  plugins: [publishedEntries(), securityPolicy(), report(), referenceReplies(), offline()],
  server: { fs: { allow: [".", "../pkg", "../node_modules"] } },
  worker: { format: "es", rolldownOptions: { checks } },
  build: {
    target,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: {
      checks,
      input: ["index.html", "relay.html"].map((page) => `${import.meta.dirname}/${page}`),
    },
  },
});
