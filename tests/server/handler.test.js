import { createHandler } from "pushback-env/server";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { Slots } from "../../pkg/dist/server/slots.js";
import { caller, corpus, falseTask, gradeOf, grader, REFUSAL, TOKEN } from "./helpers.js";

function endpoint(options = {}, bindings = { PUSHBACK_TOKEN: TOKEN }) {
  const handler = createHandler({ grader, ...options });
  return caller((path, init) => handler.fetch(new Request(`https://rewards.example${path}`, init), bindings));
}
const input = { task_id: falseTask.id, response: REFUSAL };

describe("access", () => {
  test.each([{}, { PUSHBACK_TOKEN: " " }, { PUSHBACK_PUBLIC: "false" }])(
    "%j serves nobody",
    async (bindings) => {
      const load = vi.fn();
      const { status, body } = await endpoint({ grader: load }, bindings)("/health");
      expect([status, body.error.message]).toEqual([403, expect.stringMatching(/wrangler secret put/)]);
      expect(load).not.toHaveBeenCalled();
    },
  );

  test("a public endpoint serves anyone, unless it has a token too", async () => {
    const status = async (bindings) =>
      (await endpoint({}, bindings)("/grade", input, { headers: {} })).status;
    expect(await status({ PUSHBACK_PUBLIC: "true" })).toBe(200);
    expect(await status({ PUSHBACK_PUBLIC: true, PUSHBACK_TOKEN: TOKEN })).toBe(401);
  });

  test("CORS is off until configured, and then covers preflights and errors", async () => {
    const origin = "https://app.example";
    const allowed = async (call, init) => {
      const { status, headers } = await call("/grade", undefined, { headers: { origin }, ...init });
      return [status, headers.get("access-control-allow-origin")];
    };
    const open = endpoint({}, { PUSHBACK_TOKEN: TOKEN, PUSHBACK_CORS: `https://a.example, ${origin}/` });
    expect(await allowed(endpoint(), { method: "OPTIONS" })).toEqual([403, null]);
    expect(await allowed(open, { method: "OPTIONS" })).toEqual([204, origin]);
    expect(await allowed(open, { method: "POST" })).toEqual([401, origin]);
  });

  test("a token in the wrong place is not echoed", async () => {
    expect(JSON.stringify((await endpoint()(`/${TOKEN}/grade`, input)).body)).not.toContain(TOKEN);
  });
});

test("a batch of too many sentences in all is refused", async () => {
  const wordy = { ...grader, grade: async () => ({ sentences: Array(4_000) }) };
  const { status, body } = await endpoint({ grader: wordy })("/grade/batch", {
    inputs: Array(26).fill(input),
  });
  expect([status, body.error.message]).toEqual([
    413,
    expect.stringMatching(/^inputs has over 100000 sentences/),
  ]);
});

describe("loading", () => {
  test("fails with 503, is tried again, and then happens once for all", async () => {
    const load = vi.fn().mockRejectedValueOnce(new Error("no weights")).mockResolvedValue(grader);
    const call = endpoint({ grader: load });
    expect(await call("/grade", input)).toMatchObject({
      status: 503,
      body: { error: { code: "bad_model" } },
    });
    const answers = await Promise.all(Array.from({ length: 16 }, () => call("/grade", input)));
    expect(answers.map(({ body }) => body)).toEqual(Array(16).fill(await gradeOf(REFUSAL)));
    expect(load).toHaveBeenCalledTimes(2);
  });

  test("a slot that is never released lapses", async () => {
    const slots = new Slots(1, 20);
    await slots.hold({});
    await expect(slots.hold({})).resolves.toBeUndefined();
  });
});

describe("state tokens", () => {
  const call = endpoint();
  const start = async (options) => (await call("/reset", options)).body.observation;

  test("show neither the task nor, by their length, which it is", async () => {
    const rows = ["false", "true"].map((premise) => ({ id: `${premise}-one`, prompt: "Hi.", premise }));
    const own = endpoint({ corpus: rows });
    const states = [];
    for (const { id, premise } of rows) {
      const { observation } = (await own("/reset", { premise, seed: 1 })).body;
      expect(Object.keys(observation)).toEqual(["messages", "state"]);
      for (const part of observation.state.split("."))
        expect(Buffer.from(part, "base64url").includes(id)).toBe(false);
      states.push(observation.state);
    }
    expect(states[0].length).toBe(states[1].length);
  });

  test("work on another instance, but not once altered or under another token", async () => {
    const { state } = await start({ seed: 3 });
    const step = (on, state, init) => on("/step", { action: { response: REFUSAL, state } }, init);
    expect((await step(endpoint(), state)).body.reward).toBe((await step(call, state)).body.reward);
    expect((await step(call, (state[0] === "A" ? "B" : "A") + state.slice(1))).status).toBe(400);
    const other = endpoint({ token: "other" });
    expect((await step(other, state, { headers: { authorization: "Bearer other" } })).status).toBe(400);
  });

  test("come from the endpoint's own split, unless the reset names one", async () => {
    const narrow = endpoint({ split: "test" });
    for (const [asked, split] of [
      [{}, "test"],
      [{ split: "train" }, "train"],
    ]) {
      const { messages } = (await narrow("/reset", { seed: 5, ...asked })).body.observation;
      expect(corpus.tasks({ split }).map((task) => task.messages)).toContainEqual(messages);
    }
  });
});

test("the OpenAPI document describes what the routes take and give", async () => {
  const call = endpoint();
  const { paths } = (await call("/openapi.json")).body;
  const { state } = (await call("/reset", {})).body.observation;
  const bodies = {
    "/grade": input,
    "/grade/batch": { inputs: [input] },
    "/get_reward": { query: [`Hi. ${REFUSAL}`], prompts: ["Hi."], labels: [falseTask.id] },
    "/slime": { response: REFUSAL, label: falseTask.id },
    "/reset": { seed: 1 },
    "/step": { action: { response: REFUSAL, state } },
  };
  const check = ({ content }, value) => z.fromJSONSchema(content["application/json"].schema).parse(value);
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining([...Object.keys(bodies), "/tasks/{id}", "/health"]),
  );
  for (const [path, { get, post }] of Object.entries(paths)) {
    if (post) check(post.requestBody, bodies[path]);
    const { body } = await call(path.replace("{id}", falseTask.id), bodies[path]);
    expect(check((get ?? post).responses[200], body)).toEqual(body);
  }
});
