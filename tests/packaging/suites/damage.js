import * as fs from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { cached, filesIn, nodeProject, reference } from "../projects.js";
import { DAMAGES, serveFolder } from "../site.js";

const HEAD = "lite.safetensors";
const refusal = (says) => ({ code: "bad_model", message: expect.stringContaining(says) });

/** The installed `lite` weights, laid out as the `model` option takes them. */
const modelFolder = cached(async () => {
  const project = await nodeProject();
  const shipped = (name) => project.path("node_modules/pushback-env/pkg/weights", name);
  const { manifest } = await import(pathToFileURL(shipped("manifest.js")).href);
  fs.mkdirSync(project.path("model"));
  fs.writeFileSync(project.path("model/manifest.json"), JSON.stringify(manifest));
  for (const { name } of Object.values(manifest.lite))
    fs.copyFileSync(shipped(`${name}.bin`), project.path("model", name));
  return project.path("model");
});

/** A site with the model, whose head passes through `damage` until `mend`, and an empty cache. */
async function modelSite(damage) {
  const [project, site] = [await nodeProject(), await serveFolder(await modelFolder())];
  const cache = fs.mkdtempSync(project.path("cache-"));
  site.alter = (path, bytes) => (path.endsWith(HEAD) ? damage(bytes) : bytes);
  return {
    site,
    mend: () => (site.alter = (path, bytes) => bytes),
    cachedHeads: () => filesIn(cache, HEAD).map((name) => `${cache}/${name}`),
    grades: () => project.grades({ grader: "lite", model: site.url }, { env: { PUSHBACK_CACHE: cache } }),
  };
}

describe("in Node, a model file", () => {
  test.each(DAMAGES)("that $how is refused by name, and not cached", async ({ damage, says }) => {
    const { grades, cachedHeads, mend } = await modelSite(damage);
    expect(await grades()).toEqual(refusal(`${HEAD} ${says}`));
    expect(cachedHeads()).toEqual([]);
    mend();
    expect(await grades()).toEqual((await reference()).lite);
  });

  test("that is longer than its manifest says is refused by name", async () => {
    const { grades } = await modelSite((bytes) => Buffer.concat([bytes, bytes]));
    expect(await grades()).toEqual(refusal(`${HEAD} from`));
  });

  test("is downloaded once, and again if the cached copy is damaged", async () => {
    const { site, grades, cachedHeads } = await modelSite((bytes) => bytes);
    const downloads = () => site.requests.filter((path) => path.endsWith(HEAD)).length;
    await grades();
    await grades();
    expect(downloads()).toBe(1);
    fs.truncateSync(cachedHeads()[0], 100);
    expect(await grades()).toEqual((await reference()).lite);
    expect(downloads()).toBe(2);
  });

  test("that is damaged or missing in the package itself is refused by name", async () => {
    const project = await nodeProject();
    const path = project.path(`node_modules/pushback-env/pkg/weights/${HEAD}.bin`);
    const sound = fs.readFileSync(path);
    onTestFinished(() => fs.writeFileSync(path, sound));
    for (const { damage, says } of DAMAGES) {
      fs.writeFileSync(path, damage(sound));
      expect(await project.grades({ grader: "lite" })).toEqual(refusal(`${HEAD} ${says}`));
    }
    fs.rmSync(path);
    expect(await project.grades({ grader: "lite" })).toEqual(refusal(`${HEAD}: ENOENT`));
  });
});
