// The hub and embedding services, as mocks on loopback.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createEmbedder } from "pushback-env";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { startMock } from "../cli/mock.js";
import { expected, fixture, refusal, scratch } from "./fixtures.js";

let cache;

beforeEach(() => {
  cache = scratch();
  vi.stubEnv("PUSHBACK_CACHE", cache);
  vi.stubEnv("HF_TOKEN", "hub-key");
  vi.stubEnv("OPENAI_API_KEY", "openai-key");
  vi.stubEnv("PUSHBACK_API_KEY", "service-key");
  return vi.unstubAllEnvs;
});

async function mock(answer) {
  const server = await startMock(answer);
  onTestFinished(server.close);
  return server;
}

describe("the hub", () => {
  const source = "hf:owner/tiny";
  const MODEL = "/owner/tiny/resolve/main/onnx/model_quantized.onnx";
  const model = readFileSync(fixture("bert/model_quantized.onnx"));

  /** `faults` are its first answers for the model. */
  async function startHub(...faults) {
    const hub = await mock((_, __, url) => {
      if (url === MODEL)
        return faults.shift() ?? { body: model, headers: { "content-length": model.length } };
      const path = fixture(url.replace("/owner/tiny/resolve/main", "bert"));
      return existsSync(path) ? { body: readFileSync(path) } : { status: 404 };
    });
    vi.stubEnv("HF_ENDPOINT", hub.origin);
    return hub;
  }

  test("a model is downloaded once, with progress and the token, and then loads offline", async () => {
    const [hub, onProgress] = [await startHub(), vi.fn()];
    const first = await createEmbedder({ source, onProgress });
    const done = { file: "onnx/model_quantized.onnx", loaded: model.length, total: model.length };
    expect(onProgress).toHaveBeenCalledWith(done);
    expect(hub.requests[0].headers.authorization).toBe("Bearer hub-key");
    const names = readdirSync(cache).map((name) => name.replace(/^\w+-/, ""));
    expect(names.sort()).toEqual(["config.json", "model_quantized.onnx", "tokenizer.json"]);
    await hub.close();
    const second = await createEmbedder({ source });
    expect([second.name, second.hash]).toEqual([
      source,
      (await createEmbedder({ source: fixture("bert") })).hash,
    ]);
    expect(await second.embed(expected.texts)).toEqual(await first.embed(expected.texts));
  });

  test.each([
    [{ status: 401 }, "HTTP 401"],
    [{ drop: true }, "could not download"],
    [{ body: "<!doctype html><title>App</title>" }, "is an HTML page"],
    [{ body: model.subarray(0, 999) }, "cut short"],
  ])("a bad download is not kept (%#)", async (fault, cause) => {
    await startHub(fault);
    await expect(createEmbedder({ source })).rejects.toMatchObject(refusal("bad_model", cause));
    expect(readdirSync(cache)).toEqual([]);
    await expect(createEmbedder({ source })).resolves.toMatchObject({ name: source });
  });

  test("a bad option costs no second download", async () => {
    const hub = await startHub();
    await expect(createEmbedder({ source, maxTokens: 1 })).rejects.toThrow("maxTokens");
    await createEmbedder({ source });
    expect(hub.requests.filter(({ url }) => url === MODEL)).toHaveLength(1);
  });

  test("the token does not follow a redirect to another server", async () => {
    const store = await mock(() => ({ body: model }));
    await startHub({ status: 302, headers: { location: `${store.origin}/blob` } });
    await createEmbedder({ source });
    expect(store.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test("a cache that cannot be written costs only the download", async () => {
    await startHub();
    writeFileSync(join(cache, "file"), "");
    vi.stubEnv("PUSHBACK_CACHE", join(cache, "file"));
    await expect(createEmbedder({ source })).resolves.toMatchObject({ name: source });
  });
});

describe("a sentence-transformers folder", () => {
  function open(config, options) {
    const source = scratch("bert");
    mkdirSync(join(source, "1_Pooling"));
    writeFileSync(join(source, "1_Pooling/config.json"), JSON.stringify(config));
    return createEmbedder({ source, ...options });
  }

  test.each([
    [{ pooling_mode: "cls" }, "cls"],
    [{ pooling_mode: ["lasttoken"] }, "last"],
    [{ pooling_mode: "mean" }, "mean"],
    [{ pooling_mode_cls_token: true, pooling_mode_mean_tokens: false }, "cls"],
  ])("with %j pools by %s", async (config, pooling) => {
    const [found, told] = await Promise.all([open(config), open({}, { pooling })]);
    expect(await found.embed(expected.texts)).toEqual(await told.embed(expected.texts));
  });

  test.each([{ pooling_mode: "max" }, { pooling_mode: ["cls", "mean"] }, { pooling_mode_max_tokens: true }])(
    "with %j is refused, unless told how to pool",
    async (config) => {
      await expect(open(config)).rejects.toMatchObject(refusal("invalid_input", "not supported"));
      const [told, plain] = await Promise.all([config, {}].map((one) => open(one, { pooling: "mean" })));
      expect(await told.embed(expected.texts)).toEqual(await plain.embed(expected.texts));
    },
  );
});

describe("a remote embedder", () => {
  const texts = Array.from({ length: 33 }, (_, at) => "x".repeat(at));
  const vectorOf = (text) => [text.length, 1];
  const vectors = texts.map((text) => Float32Array.from(vectorOf(`Q: ${text}`)));
  const sent = ({ requests }) => requests.map(({ url, headers }) => `${url} ${headers.authorization}`);

  test("OpenAI-style: in batches, and in order whatever the server's", async () => {
    const rows = (input) => input.map((text, index) => ({ index, embedding: vectorOf(text) }));
    const server = await mock(({ input }) => ({ body: { data: rows(input).reverse() } }));
    const embedder = await createEmbedder({ source: server.url, serviceModel: "tiny", prefix: "Q: " });
    expect(await embedder.embed(texts)).toEqual(vectors);
    expect(sent(server)).toEqual(Array(2).fill("/v1/embeddings Bearer service-key"));
    expect(server.requests[0].body.model).toBe("tiny");
  });

  test("feature extraction: one text may get a bare vector, and the name holds no query", async () => {
    const server = await mock(({ inputs }) => ({
      body: inputs[1] ? inputs.map(vectorOf) : vectorOf(inputs[0]),
    }));
    const embedder = await createEmbedder({ source: `${server.origin}/embed?key=secret`, prefix: "Q: " });
    expect(await embedder.embed(texts)).toEqual(vectors);
    expect(sent(server)).toEqual(Array(2).fill("/embed?key=secret Bearer service-key"));
    expect(embedder.name).toBe(`${server.origin}/embed`);
  });

  test.each([
    ["a busy server", { status: 503, headers: { "retry-after-ms": "1" } }],
    ["a missing vector", { body: [[1, 2]] }],
    ["vectors of two lengths", { body: [[1, 2], [3]] }],
    ["a null in a vector", { body: [[1], [null]] }],
  ])("tries again after %s", async (_, fault) => {
    const server = await mock((_, number) => (number === 1 ? fault : { body: [[7], [8]] }));
    const embedder = await createEmbedder({ source: server.origin });
    expect(await embedder.embed(["a", "b"])).toEqual([Float32Array.of(7), Float32Array.of(8)]);
  });

  test("vectors are paid for once, for as long as the service runs the same model", async () => {
    let model = vectorOf;
    const server = await mock(({ inputs }) => ({ body: inputs.map(model) }));
    const embed = async (some) => (await createEmbedder({ source: server.origin })).embed(some);
    const asked = () => server.requests.splice(0).flatMap(({ body }) => body.inputs);
    const first = await embed(["a", "bb", "bb"]);
    expect(asked()).toEqual(["a", "bb"]);
    expect(await embed(["bb", "ccc"])).toEqual([first[1], Float32Array.of(3, 1)]);
    expect(asked()).toEqual(["a", "ccc"]);
    model = (text) => [-text.length, 1];
    expect(await embed(["dddd", "bb"])).toEqual([Float32Array.of(-4, 1), Float32Array.of(-2, 1)]);
    expect(await embed(["ccc"])).toEqual([Float32Array.of(-3, 1)]);
  });

  test("a refused key stops at once, and stays out of the message", async () => {
    const server = await mock(() => ({ status: 401, body: { error: { message: "own-key is wrong" } } }));
    const embedder = await createEmbedder({ source: server.url, token: "own-key" });
    await expect(embedder.embed(["a"])).rejects.toMatchObject(refusal("service_refused", "[key] is wrong"));
    expect(sent(server)).toEqual(["/v1/embeddings Bearer own-key"]);
  });
});
