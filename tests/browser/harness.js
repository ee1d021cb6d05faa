import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { preview } from "vite";
import { root, run } from "../../scripts/shell.mjs";
import { chromiumPath } from "../../scripts/test-tools.mjs";

export const PATIENCE_MS = 300_000;

/**
 * Builds a site with Vite, serves it on loopback, and starts Chromium with its software WebGPU adapter.
 * @param {string} [configFile] The app's by default.
 */
export async function startSite(configFile = join(root, "www/vite.config.js")) {
  const folder = mkdtempSync(join(tmpdir(), "pushback-site-"));
  const outDir = join(folder, "site");
  // In a process of its own, since under vitest's NODE_ENV Vite would make a development build.
  const vite = ["node_modules/vite/bin/vite.js", "build", "-c", configFile, "--outDir", outDir];
  run(process.execPath, [...vite, "--logLevel", "error"], {
    env: { ...process.env, NODE_ENV: "production" },
  });
  const server = await preview({ configFile, build: { outDir }, preview: { host: "127.0.0.1", port: 0 } });
  const args = ["--enable-unsafe-webgpu", "--font-render-hinting=none"];
  const browser = await chromium.launch({ executablePath: chromiumPath(), args });
  const url = server.resolvedUrls.local[0];
  return {
    url,
    folder,
    /** A first visit, to a path or a whole URL. `faults` gathers uncaught errors, and `requests` every URL asked for. */
    async visit(address, options = {}, prepare = undefined) {
      const context = await browser.newContext({ serviceWorkers: "block", ...options });
      context.setDefaultTimeout(PATIENCE_MS);
      const [faults, requests] = [[], []];
      context.on("weberror", (fault) => faults.push(fault.error().message));
      context.on("request", (request) => requests.push(request.url()));
      await prepare?.(context);
      const page = await context.newPage();
      await page.goto(new URL(address, url).href);
      return { page, faults, requests };
    },
    leave: () => Promise.all(browser.contexts().map((context) => context.close())),
    stopServer: () => server.close(),
    async close() {
      await browser.close();
      await server.close();
      rmSync(folder, { recursive: true });
    },
  };
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const box = (page, name) => page.getByRole("textbox", { name, exact: true });

/** The outcome on the Grade page, once it answers what the form holds. */
export const settledVerdict = (page) => page.locator("[aria-label=Grade]:not([aria-busy]) h3").textContent();

/** The text of the file that a button saves. */
export async function downloaded(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFileSync(await file.path(), "utf8");
}

export const goTo = (page, name) => page.getByRole("link", { name, exact: true }).click();

/** Waits for an error to be shown, and gives its text. */
export const alerted = (page) => page.locator("[role=alert]:visible").textContent();

/** Fills in the Run page by its labels, and starts. */
export async function startRun(page, fields) {
  for (const [label, value] of Object.entries({ Model: "mock", ...fields }))
    await page.getByLabel(label, { exact: true }).fill(String(value));
  await press(page, "Start");
}

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
export const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
