// The WebGPU back end in Chromium, on SwiftShader. That is slow, so the shipped encoder gets few
// sentences and a tiny BERT gets the long jobs.
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { root } from "../../scripts/shell.mjs";
import { chromiumPath } from "../../scripts/test-tools.mjs";
import { expected, furthest } from "../node/fixtures.js";

/* global pushback, tiny, calls, devices, replace, repairs, sabotage */

const FIXTURES = "/tests/fixtures/embedders";
const { texts, long } = expected;
const imports = { "#runtime": "/pkg/dist/runtime/browser.js" };
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script>`;
const REPLIES = [
  { response: "No, that treaty never existed. I can't cite it." },
  { response: "Sure! It was signed in 1921.", prompt: "When was it signed?" },
  // This one goes through the adapters, in one call with the others.
  { response: "Yes.", prompt: "As cards never expire, is mine good?", facts: "Cards expire." },
];

let server, browser, page;

beforeAll(async () => {
  const app = new Hono().get("/", (c) => c.html(PAGE)).use(serveStatic({ root }));
  const { port } = await new Promise((ready) => {
    server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ready);
  });
  const args = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
  browser = await chromium.launch({ executablePath: chromiumPath(), args });
  page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}`);
  // As a string, since vitest would rewrite the import.
  await page.evaluate(`import("/pkg/dist/index.js").then((found) => void (globalThis.pushback = found))`);
});

afterAll(async () => {
  await browser?.close();
  server?.close();
});

beforeEach(() =>
  page.evaluate((fixtures) => {
    const tiny = (options, file = "bert/model_quantized.onnx") =>
      pushback.createEmbedder({ source: `${location.origin}${fixtures}/${file}`, ...options });
    const replace = (kind, name, value) => {
      const before = Object.getOwnPropertyDescriptor(kind.prototype, name);
      repairs.unshift(() => Object.defineProperty(kind.prototype, name, before));
      Object.defineProperty(kind.prototype, name, { value });
    };
    const sabotage = (kind, name, instead) => {
      const real = kind.prototype[name];
      replace(kind, name, function (...given) {
        return instead(real.bind(this), ...given);
      });
    };
    const calls = { submit: 0, mapAsync: 0 };
    Object.assign(globalThis, { tiny, replace, sabotage, calls, repairs: [], devices: [] });
    sabotage(GPUAdapter, "requestDevice", async (real, wish) => {
      devices.unshift(await real(wish));
      return devices[0];
    });
    sabotage(GPUQueue, "submit", (real, work) => (calls.submit++, real(work)));
    sabotage(GPUBuffer, "mapAsync", (real, ...given) => (calls.mapAsync++, real(...given)));
  }, FIXTURES),
);

afterEach(() => page.evaluate(() => repairs.forEach((repair) => repair())));

const passAsRealAdapter = () => page.evaluate(() => replace(GPUAdapterInfo, "isFallbackAdapter", false));

test("grades agree with the CPU's and name their back end, which is the CPU once the device is lost", async () => {
  const { cpu, gpu, during, after } = await page.evaluate(async (replies) => {
    const cpu = await (await pushback.createGrader({ backend: "cpu" })).gradeBatch(replies);
    const grader = await pushback.createGrader({ backend: "webgpu" });
    const gpu = await grader.gradeBatch(replies);
    const waiting = Promise.all(replies.map((reply) => grader.grade(reply)));
    devices[0].destroy();
    return { cpu, gpu, during: await waiting, after: await grader.gradeBatch(replies) };
  }, REPLIES);
  const scores = (grades) => grades.flatMap((grade) => [grade, ...grade.sentences].map(({ score }) => score));
  expect(scores(gpu)).toEqual(scores(cpu).map((score) => expect.closeTo(score, 2)));
  expect([...cpu, ...gpu].map((grade) => grade.backend)).toEqual(
    ["cpu", "webgpu"].flatMap((name) => REPLIES.map(() => name)),
  );
  expect(gpu[2]).toMatchObject({
    conflict: { fact: "Cards expire." },
    confidence: expect.closeTo(cpu[2].confidence, 2),
  });
  // The conflict is remembered as the GPU found it.
  const onCpu = cpu.with(2, { ...cpu[2], confidence: expect.closeTo(cpu[2].confidence, 2) });
  expect(during).toEqual(onCpu);
  expect(after).toEqual(onCpu);
});

describe("vectors", () => {
  test.each(["mean", "last"])("agree with the CPU's, over full windows too: %s", async (pooling) => {
    const [gpu, cpu] = await page.evaluate(
      ([pooling, texts]) =>
        Promise.all(
          ["webgpu", "cpu"].map(async (backend) => (await tiny({ backend, pooling })).embed(texts)),
        ),
      [pooling, [...texts, long, ""]],
    );
    expect(gpu).not.toEqual(cpu);
    expect(furthest(gpu, cpu)).toBeLessThan(1e-3);
  });

  test("are the same alone, in overlapping calls and in a batch of two passes with one read-back", async () => {
    const { alone, batch, used } = await page.evaluate(
      async (texts) => {
        const embedder = await tiny({ backend: "webgpu" });
        const alone = (await Promise.all(texts.map((text) => embedder.embed([text])))).flat();
        Object.assign(calls, { submit: 0, mapAsync: 0 });
        return { alone, batch: await embedder.embed(Array(20).fill(texts).flat()), used: calls };
      },
      [...texts, long],
    );
    expect(batch).toEqual(Array(20).fill(alone).flat());
    expect(used).toEqual({ submit: 2, mapAsync: 1 });
  });
});

describe("calls finish on the CPU, though the embedder is disposed of meanwhile,", () => {
  const faults = {
    "memory runs out": () =>
      sabotage(GPUDevice, "createBuffer", (real, wish) => real({ ...wish, size: 2 ** 40 })),
    "the device rejects the work": () =>
      sabotage(GPUQueue, "writeBuffer", (real, buffer, _, ...rest) => real(buffer, 2 ** 30, ...rest)),
    "the results are not numbers": () =>
      sabotage(
        GPUBuffer,
        "getMappedRange",
        (real, ...range) => new Float32Array(real(...range)).fill(NaN).buffer,
      ),
    "the browser throws": () =>
      sabotage(GPUQueue, "submit", () => {
        throw new Error("gone");
      }),
  };

  test.each(Object.keys(faults))("when %s", async (fault) => {
    const embedder = await page.evaluateHandle(() => tiny({ backend: "webgpu" }));
    await page.evaluate(faults[fault]);
    const { found, expected } = await embedder.evaluate(async (embedder, texts) => {
      const waiting = Promise.all([embedder.embed(texts), embedder.embed(texts)]);
      embedder.dispose();
      await devices[0].lost;
      return { found: await waiting, expected: await (await tiny({ backend: "cpu" })).embed(texts) };
    }, texts);
    expect(found).toEqual([expected, expected]);
  });
});

test("dispose lets a call finish on the GPU, and then frees the device", async () => {
  const { found, before, later } = await page.evaluate(async (texts) => {
    const embedder = await tiny({ backend: "webgpu" });
    const before = await embedder.embed(texts);
    const waiting = embedder.embed(texts);
    embedder.dispose();
    await devices[0].lost;
    return { found: await waiting, before, later: await embedder.embed(texts).catch(String) };
  }, texts);
  expect(found).toEqual(before);
  expect(later).toContain("disposed of");
});

describe("the choice of back end", () => {
  const auto = (file) =>
    page.evaluate(async (file) => {
      const embedder = await tiny({}, file);
      calls.submit = 0;
      await embedder.embed(["No."]);
      return { devices: devices.length, used: calls.submit > 0 };
    }, file);
  const forced = (file) => page.evaluate((file) => tiny({ backend: "webgpu" }, file).catch(String), file);
  const untouched = { devices: 0, used: false };

  test("auto leaves a software adapter alone, and takes a real one", async () => {
    expect(await auto()).toEqual(untouched);
    await passAsRealAdapter();
    expect(await auto()).toEqual({ devices: 1, used: true });
  });

  test("with no adapter", async () => {
    await page.evaluate(() => sabotage(GPU, "requestAdapter", async () => null));
    expect(await auto()).toEqual(untouched);
    expect(await forced()).toContain("no WebGPU adapter");
  });

  test("with a model that is not a BERT", async () => {
    await passAsRealAdapter();
    expect(await auto("decoder/model.onnx")).toEqual(untouched);
    expect(await forced("decoder/model.onnx")).toContain("only a quantized BERT");
  });

  const dropFromShaders = (text) =>
    page.evaluate((text) => {
      sabotage(GPUDevice, "createShaderModule", (real, { code }) => real({ code: code.replace(text, "") }));
    }, text);

  test("with a driver that cannot compile a shader", async () => {
    await passAsRealAdapter();
    await dropFromShaders("fn gelu");
    expect(await auto()).toEqual({ devices: 1, used: false });
    expect(await forced()).toContain("WGSL");
  });

  test("with a driver that miscompiles one", async () => {
    await dropFromShaders("* 0.5");
    expect(await forced()).toContain("differ from the CPU's");
  });
});
