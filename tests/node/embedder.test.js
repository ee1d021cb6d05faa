import fc from "fast-check";
import { mkdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createEmbedder, wasmMemory } from "pushback-env";
import { describe, expect, test } from "vitest";
import { expected, fixture, furthest, refusal, scratch } from "./fixtures.js";

const { texts, long, prefix } = expected;
const Q8 = "model_quantized.onnx";
/** onnxruntime rounds a q8 model's activations to 8 bits, and we keep about 15. */
const ROUNDING = 0.03;

async function embed(options, some = texts) {
  const embedder = await createEmbedder(options);
  return embedder.embed(some).finally(embedder.dispose);
}

describe("vectors are onnxruntime's", () => {
  test.each(["mean", "cls", "last"])(
    "a quantized BERT with %s pooling, and a text of 3 windows",
    async (pooling) => {
      const found = await embed({ source: fixture("bert"), pooling }, [...texts, long]);
      expect(furthest(found, expected.bert[pooling])).toBeLessThan(ROUNDING);
    },
  );

  test.each([
    ["model.onnx", 1e-4],
    [Q8, ROUNDING],
  ])("a decoder with a prefix, whose config sets last-token pooling: %s", async (file, tolerance) => {
    const found = await embed({ source: fixture(`decoder/${file}`), prefix });
    expect(furthest(found, expected.decoder[file])).toBeLessThan(tolerance);
  });

  test("the default q8 model, from the hub, comes nearer to its float original than onnxruntime does", async () => {
    const { "model.onnx": float, [Q8]: theirs } = expected.minilm;
    const found = await embed({});
    expect(furthest(found, theirs)).toBeLessThan(0.3);
    for (const [at, vector] of float.entries())
      expect(furthest([found[at]], [vector])).toBeLessThan(0.7 * furthest([theirs[at]], [vector]));
  });
});

describe.each(["bert", "decoder"])("%s", (name) => {
  test("a vector has unit length, and the same bits alone and in any batch", async () => {
    const embedder = await createEmbedder({ source: fixture(name), maxTokens: 40 });
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.lorem({ maxCount: 20 }));
    const holds = async (batch) => {
      const together = await embedder.embed(batch);
      expect(together).toEqual((await Promise.all(batch.map((one) => embedder.embed([one])))).flat());
      for (const vector of together) expect(Math.hypot(...vector)).toBeCloseTo(1, 5);
    };
    await fc.assert(fc.asyncProperty(fc.array(text), holds), { seed: 1, numRuns: 15 });
  });

  test("the end of a long text counts, and each window has the prefix", async () => {
    const options = { source: fixture(name), prefix: "a ", maxTokens: name === "bert" ? 7 : 10 };
    const window = " 1 2 3 4";
    const whole = window.repeat(30).trim();
    const [one, many, changed] = await embed(options, [window.trim(), whole, `${whole.slice(0, -1)}x`]);
    expect(furthest([many], [one])).toBeLessThan(1e-5);
    expect(furthest([many], [changed])).toBeGreaterThan(1e-3);
  });
});

test("a hub-style folder loads by its folder or its file, and its pooling file is obeyed", async () => {
  const folder = scratch("bert");
  for (const name of ["onnx", "1_Pooling"]) mkdirSync(join(folder, name));
  renameSync(join(folder, Q8), join(folder, "onnx", Q8));
  writeFileSync(join(folder, "1_Pooling/config.json"), '{"pooling_mode_cls_token": true}');
  const sources = [{ source: folder }, { source: join(folder, "onnx", Q8) }];
  const others = ["cls", "mean"].map((pooling) => ({ source: fixture("bert"), pooling }));
  const hashes = await Promise.all(
    [...sources, ...others].map(async (one) => (await createEmbedder(one)).hash),
  );
  expect(hashes.map((hash) => hash === hashes[0])).toEqual([true, true, true, false]);
  expect(await embed(sources[0])).toEqual(await embed(others[0]));
});

test.each([
  [{ source: fixture("bert/fused.onnx") }, "bad_model", "unsupported ONNX operator EmbedLayerNormalization"],
  [{ source: fixture("nothing") }, "bad_model", `found no onnx/${Q8}`],
  [{ source: "hf:no-owner" }, "invalid_input", "hf:OWNER/NAME"],
  [{ pooling: "max" }, "invalid_input", "pooling: unknown variant `max`"],
  [{ maxTokens: 2 }, "invalid_input", "maxTokens is 2"],
  [{ backend: "cuda" }, "invalid_input", "backend must be one of"],
  [{ backend: "webgpu" }, "invalid_input", "no WebGPU adapter"],
])("bad options and models are refused (%#)", async (options, code, cause) => {
  await expect(createEmbedder({ source: fixture("bert"), ...options })).rejects.toMatchObject(
    refusal(code, cause),
  );
});

test("misuse is refused, and dispose gives the memory back", async () => {
  const source = fixture("bert");
  await expect(embed({ source }, ["No.", 7])).rejects.toMatchObject(
    refusal("invalid_input", "list of strings"),
  );
  const embedder = await createEmbedder({ source });
  embedder.dispose();
  embedder.dispose();
  await expect(embedder.embed(texts)).rejects.toMatchObject(refusal("invalid_input", "disposed of"));
  const before = await wasmMemory();
  for (let round = 0; round < 50; round++) await embed({ source }, []);
  expect(await wasmMemory()).toBe(before);
});

describe("a damaged file is named, and the wasm goes on working", () => {
  const edit = (change) => (path) => writeFileSync(path, change(readFileSync(path, "latin1")), "latin1");

  test.each([
    ["model.onnx", (path) => truncateSync(path, 5000), "model.onnx: not an ONNX model, or cut short"],
    ["model.onnx", edit(() => "<!DOCTYPE html>"), "model.onnx is an HTML page"],
    [
      "model.onnx",
      edit((bytes) => bytes.replaceAll("model.onnx_data", "../el.onnx_data")),
      "outside its folder",
    ],
    ["model.onnx_data", (path) => truncateSync(path, 5000), "model.onnx_data is cut short"],
    ["model.onnx", edit((bytes) => bytes.replace("perm@\0@\x02", "perm@\0@\x10")), "the model is damaged"],
    ["model.onnx_data", rmSync, "has no model.onnx_data"],
    ["tokenizer.json", (path) => truncateSync(path, 100), "tokenizer.json: "],
    ["tokenizer.json", rmSync, "found no tokenizer.json"],
    ["config.json", (path) => truncateSync(path, 10), "config.json: "],
  ])("%s (%#)", async (file, damage, cause) => {
    const folder = scratch("decoder");
    damage(join(folder, file));
    await expect(embed({ source: join(folder, "model.onnx") })).rejects.toMatchObject(
      refusal("bad_model", cause),
    );
    expect(
      furthest(await embed({ source: fixture("bert") }, [...texts, long]), expected.bert.mean),
    ).toBeLessThan(ROUNDING);
  });

  test.each([
    ["bert", "decoder"],
    ["decoder", "bert"],
  ])("%s with bytes changed at random", async (name, other) => {
    const [folder, sound] = [scratch(name), await createEmbedder({ source: fixture(other) })];
    const [before, bytes] = [await sound.embed(texts), readFileSync(join(folder, Q8))];
    const holds = async ([at, value]) => {
      writeFileSync(join(folder, Q8), Uint8Array.from(bytes).fill(value, at, at + 1));
      await embed({ source: folder }, ["No."]).catch((error) =>
        expect(error).toMatchObject(refusal("bad_model", "")),
      );
    };
    const change = fc.noBias(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)));
    await fc.assert(fc.asyncProperty(change, holds), { seed: 1, numRuns: 30, endOnFailure: true });
    expect(await sound.embed(texts)).toEqual(before);
  });
});
