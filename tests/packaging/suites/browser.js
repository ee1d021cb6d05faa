import { copyFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { chromiumPath } from "../../../scripts/test-tools.mjs";
import { cached, createProject, filesIn, reference } from "../projects.js";
import { DAMAGES, serveFolder } from "../site.js";

const viteProject = cached(() => createProject("vite"));

const builds = {
  Vite: cached(async () => {
    const project = await viteProject();
    await project.tool("vite", ["build"]);
    return project.path("dist");
  }),
  webpack: cached(async () => {
    const project = await createProject("webpack");
    await project.tool("webpack", ["./page.js", "--mode", "production", "--output-filename", "page.js"]);
    copyFileSync(project.path("index.html"), project.path("dist/index.html"));
    return project.path("dist");
  }),
};

describe("in Chromium", () => {
  let browser;
  // Without a GPU, since only the CPU's scores are the same to the bit.
  beforeAll(
    async () =>
      void (browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu"] })),
  );
  afterAll(() => browser?.close());

  async function open(url) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(url);
    const grades = async (options) => {
      await page.waitForFunction("globalThis.gradeSamples !== undefined");
      return page.evaluate((options) => globalThis.gradeSamples(options), options);
    };
    return { page, grades };
  }

  const lite = { grader: "lite" };
  const heavy = (site) => site.requests.filter((path) => /\.(wasm|bin)$/.test(path));

  test.each(Object.keys(builds))(
    "a %s build has the wasm once, loads it late, and grades as Node does",
    async (name) => {
      const folder = await builds[name]();
      expect(filesIn(folder, ".wasm")).toHaveLength(1);
      const site = await serveFolder(folder);
      const { grades } = await open(site.url);
      expect(heavy(site)).toEqual([]);
      expect(await grades(lite)).toEqual((await reference()).lite);
      expect(heavy(site)).toHaveLength(3); // The wasm, the lexicon and the head: no transformer.
      expect(await grades()).toEqual((await reference()).stance);
    },
  );

  test("Vite's dev server grades as Node does", async () => {
    const server = await (await viteProject()).serve("vite", ["--host", "127.0.0.1", "--port", "0"]);
    onTestFinished(server.stop);
    expect(await (await open(server.url)).grades()).toEqual((await reference()).stance);
  });

  const isHead = (path) => path.includes("lite.safetensors");

  test.each([...DAMAGES, { how: "is missing", says: "is missing", damage: () => undefined }])(
    "a model file that $how is refused by name, and not cached",
    async ({ damage, says }) => {
      const site = await serveFolder(await builds.Vite());
      site.alter = (path, bytes) => (isHead(path) ? damage(bytes) : bytes);
      const { page, grades } = await open(site.url);
      expect(await grades(lite)).toEqual({
        code: "bad_model",
        message: expect.stringContaining(`lite.safetensors ${says}`),
      });
      const stored = await page.evaluate(async () =>
        (await (await caches.open("pushback-env")).keys()).map(({ url }) => url),
      );
      expect(stored.filter(isHead)).toEqual([]);
      site.alter = (path, bytes) => bytes;
      expect(await grades(lite)).toEqual((await reference()).lite);
    },
  );

  test("a sound model file is downloaded once", async () => {
    const site = await serveFolder(await builds.Vite());
    const { page, grades } = await open(site.url);
    await grades(lite);
    await page.reload();
    expect(await grades(lite)).toEqual((await reference()).lite);
    expect(site.requests.filter(isHead)).toHaveLength(1);
  });

  test("a missing wasm is named, and asked for again", async () => {
    const site = await serveFolder(await builds.Vite());
    site.alter = (path, bytes) => (path.endsWith(".wasm") ? undefined : bytes);
    const { grades } = await open(site.url);
    expect(await grades(lite)).toEqual({
      code: "bad_model",
      message: expect.stringMatching(/^pushback_bg\.wasm: /),
    });
    site.alter = (path, bytes) => bytes;
    expect(await grades(lite)).toEqual((await reference()).lite);
  });
});
