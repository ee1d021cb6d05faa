import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createGrader } from "pushback-env";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { contract } from "../server/contract.js";
import { caller, corpus, falseTask, gradeOf, MAX_BODY, REFUSAL, streamOf, TOKEN } from "../server/helpers.js";
import { bundle, bundleFor } from "./harness.mjs";

const MOST_SCRIPT_MIB = 63.9;
const MOST_MEMORY_BYTES = 128e6;
const input = { task_id: falseTask.id, response: REFUSAL };
const sixtyFour = (send) => Promise.all(Array.from({ length: 64 }, (_, at) => send(at)));

const liteGrade = async () =>
  (await createGrader({ grader: "lite" })).grade(corpus.gradeInput(falseTask.id, REFUSAL));

async function rewardOverSocket(url) {
  const socket = new WebSocket(url);
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  async function ask(type, data) {
    socket.send(JSON.stringify({ type, data }));
    return JSON.parse((await once(socket, "message"))[0]).data;
  }
  await ask("reset", { task_id: falseTask.id });
  return (await ask("step", { response: REFUSAL })).reward;
}

/** Keeps a Worker running for the tests of the enclosing `describe`, or with `fresh`, a new one for each. */
function running(build, { fresh = false } = {}) {
  const own = { call: caller((path, init) => fetch(own.worker.url + path, init)) };
  beforeAll(async () => {
    own.bundle = await build();
  });
  afterAll(() => own.bundle?.remove());
  (fresh ? beforeEach : beforeAll)(async () => {
    own.worker = await own.bundle.start({ PUSHBACK_TOKEN: TOKEN });
  });
  (fresh ? afterEach : afterAll)(() => own.worker?.stop());
  return own;
}

describe("the lite Worker", () => {
  const own = running(() => bundleFor("lite"));

  test("is small enough to deploy, and loads no transformer", async () => {
    expect(own.bundle.mib).toBeLessThan(MOST_SCRIPT_MIB);
    const { body } = await own.call("/info");
    expect(body).toMatchObject({ grader: "lite", batch_size: 1 });
    expect(body.wasm_memory_bytes).toBeLessThan(20e6);
  });

  test("gives the library's grade", async () => {
    const expected = await liteGrade();
    expect((await own.call("/grade", input)).body).toEqual(expected);
    expect(await rewardOverSocket(`${own.worker.url}/t/${TOKEN}/ws`)).toBe(expected.reward);
  });

  test("serves nobody until it has a token", async () => {
    const { url, stop } = await own.bundle.start({});
    onTestFinished(stop);
    expect((await fetch(`${url}/tasks`)).status).toBe(403);
  });
});

describe("the default Worker, which is stance", () => {
  const own = running(() => bundleFor("stance"));

  test("gives the library's grade to 64 requests that find it cold", async () => {
    const expected = await gradeOf(REFUSAL);
    const { url, stop } = await own.bundle.start({ PUSHBACK_TOKEN: TOKEN });
    onTestFinished(stop);
    const call = caller((path, init) => fetch(url + path, init));
    expect(await sixtyFour(async () => (await call("/grade", input)).body)).toEqual(Array(64).fill(expected));
  });

  test("fits in a Worker's memory with 64 of the largest requests in flight", async () => {
    const body = Buffer.from(JSON.stringify(input).padEnd(MAX_BODY));
    let finished = false;
    const answers = sixtyFour((at) => own.call("/grade", at % 2 ? body : streamOf(body))).finally(
      () => (finished = true),
    );
    const heaps = [];
    for (; !finished; await setTimeout(250)) heaps.push(await own.worker.heap());
    expect((await answers).map(({ status }) => status)).toEqual(Array(64).fill(200));
    const { wasm_memory_bytes } = (await own.call("/info")).body;
    expect(wasm_memory_bytes + Math.max(...heaps)).toBeLessThan(MOST_MEMORY_BYTES);
  });

  contract(() => own.worker.url);
});

describe("a user's own Worker", () => {
  const own = running(
    () => bundle([join(import.meta.dirname, "flaky-worker.js"), "--config=wrangler.jsonc", "--env="]),
    { fresh: true },
  );

  test("retries a failed load, and shares the next though the request that began it hangs up", async () => {
    expect((await own.call("/grade", input)).status).toBe(503);
    const hangUp = new AbortController();
    const first = own.call("/grade", input, { signal: hangUp.signal }).catch(() => undefined);
    await expect.poll(async () => (await own.call("/loads")).body, { timeout: 60_000 }).toBe(2);
    hangUp.abort();
    await first;
    const grades = await sixtyFour(async () => (await own.call("/grade", input)).body);
    expect(grades).toEqual(Array(64).fill(await liteGrade()));
    expect((await own.call("/loads")).body).toBe(2);
  });

  test("gives each WebSocket a Durable Object of its own, or serves it itself where none is bound", async () => {
    // This Worker's first load fails.
    expect((await own.call("/grade", input)).status).toBe(503);
    const paths = ["/ws", "/ws", "/ws?unbound"];
    const rewards = await Promise.all(
      paths.map((path) => rewardOverSocket(`${own.worker.url}/t/${TOKEN}${path}`)),
    );
    expect(rewards).toEqual(Array(3).fill((await liteGrade()).reward));
    expect((await own.call("/sessions")).body).toBe(2);
  });
});
