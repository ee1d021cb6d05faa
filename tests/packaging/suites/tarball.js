import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { root } from "../../../scripts/shell.mjs";
import { shipped } from "../../docs/pages.js";
import { filesIn, nodeProject, tarball } from "../projects.js";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

describe("the tarball", () => {
  test("is at most 35 MB", async () => {
    expect((await tarball()).size).toBeLessThanOrEqual(35e6);
  });

  test("has the manual, and every file that it may link to", async () => {
    expect(shipped).toEqual(expect.arrayContaining(["CHANGELOG.md", "docs/evaluate.md"]));
    expect((await tarball()).files.map(({ path }) => path)).toEqual(expect.arrayContaining(shipped));
  });

  test("has the wasm once", async () => {
    const wasm = (await tarball()).files.filter(({ path }) => path.endsWith(".wasm"));
    expect(wasm.map(({ path }) => path)).toEqual(["pkg/wasm/pushback_bg.wasm"]);
  });

  test("has a wasm of at most 3.5 MB gzipped", async () => {
    const wasm = readFileSync(
      (await nodeProject()).path("node_modules/pushback-env/pkg/wasm/pushback_bg.wasm"),
    );
    expect(gzipSync(wasm).length).toBeLessThanOrEqual(3.5e6);
  });

  test("brings no install script, native code or framework, itself or through a dependency", async () => {
    const project = await nodeProject();
    const packages = Object.entries(readJson(project.path("package-lock.json")).packages);
    expect(packages.map(([path]) => path)).toContain("node_modules/pushback-env");
    expect(packages.filter(([, { hasInstallScript, os, cpu }]) => hasInstallScript || os || cpu)).toEqual([]);
    for (const ending of [".node", "binding.gyp", ".rs"])
      expect(filesIn(project.path("node_modules"), ending)).toEqual([]);
    const frameworks = Object.keys(readJson(join(root, "tests/frameworks/tools/package.json")).dependencies);
    expect(
      packages.filter(([path]) => frameworks.some((name) => path.endsWith(`node_modules/${name}`))),
    ).toEqual([]);
  });

  test("passes publint", async () => {
    expect(
      await (await nodeProject()).tool("publint", ["run", (await tarball()).path, "--strict"]),
    ).not.toMatch(/Errors|Warnings/);
  });

  test("has types that resolve, by attw", async () => {
    // CommonJS reaches the package through Node's require() of ES modules, which attw does not model.
    const flags = ["--profile", "esm-only", "--no-definitely-typed", "--format", "json"];
    const { analysis } = JSON.parse(
      await (await nodeProject()).tool("attw", [(await tarball()).path, ...flags]),
    );
    expect(analysis.types).toEqual({ kind: "included" });
  });

  test("has types that compile in a strict project, from ES modules and CommonJS", async () => {
    const project = await nodeProject();
    const entries = Object.keys(readJson(join(root, "package.json")).exports).filter(
      (entry) => !entry.endsWith(".json"),
    );
    const code = [
      ...entries.map((entry, at) => `export * as entry${at} from "pushback-env${entry.slice(1)}";`),
      'import type { Grade } from "pushback-env";',
      "// @ts-expect-error A score may be null.",
      "export const scoreOf = (grade: Grade): number => grade.score;",
    ];
    const files = ["types.mts", "types.cts"];
    for (const file of files) writeFileSync(project.path(file), code.join("\n"));
    expect(await project.tool("tsc", ["--noEmit", "--strict", "--module", "nodenext", ...files])).toBe("");
  });
});
