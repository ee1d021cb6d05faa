// Bundles the app's Results view into pkg/report/, which `reportHtml` reads.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { publishedEntries, target } from "../www/resolve.js";
import { root } from "./shell.mjs";

/**
 * @param {string} entry In www/src/report.
 * @param {import("vite").Rolldown.RolldownOptions} [options]
 */
async function bundle(entry, options) {
  const { output } = /** @type {import("vite").Rolldown.RolldownOutput} */ (
    await build({
      configFile: false,
      root: join(root, "www"),
      logLevel: "error",
      plugins: [publishedEntries()],
      build: {
        target,
        write: false,
        modulePreload: false,
        reportCompressedSize: false,
        rolldownOptions: { input: join(root, "www/src/report", entry), ...options },
      },
    })
  );
  const styles = output.flatMap((file) =>
    file.type === "asset" && file.fileName.endsWith(".css") ? file.source : [],
  );
  return { script: output[0].code, style: styles.join("") };
}

/** A report with no figures in it yet. Its policy lets it run its own script, and reach nothing. */
export async function reportTemplate() {
  const bundled = await bundle("main.ts");
  const script = bundled.script.replace(/<(?=\/?script|!--)/gi, "\\x3c");
  const hash = createHash("sha256").update(script).digest("base64");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<title>Pushback report</title>
<link rel="icon" href="data:,">
<style>${bundled.style}</style>
<body>
<noscript>This report needs JavaScript. The same figures are in report.md and summary.json.</noscript>
<script id="boards" type="application/json"></script>
<script type="module">${script}</script>
</html>
`;
}

/** Needs pkg/dist. */
export async function buildReport() {
  const filler = await bundle("fill.ts", {
    external: ["pushback-env"],
    preserveEntrySignatures: "strict",
    output: { paths: { "pushback-env": "../dist/index.js" }, minify: false },
  });
  const folder = join(root, "pkg/report");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "fill.js"), filler.script);
  writeFileSync(join(folder, "template.html"), await reportTemplate());
}
