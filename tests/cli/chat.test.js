import { chatPolicy } from "pushback-env/chat";
import { afterEach, expect, test, vi } from "vitest";
import { keyFor } from "../../pkg/dist/chat/service.js";
import { completion, PASSING_FAULTS } from "./mock.js";
import { mockServer } from "./pushback.js";

const messages = [{ role: "user", content: "Hello" }];
afterEach(() => vi.unstubAllEnvs().restoreAllMocks());

/** Asks a server that gives `answers` in turn, and then the last again. */
async function ask(answers, options) {
  const { url, requests } = await mockServer((_, number) => answers[number - 1] ?? answers.at(-1));
  const policy = chatPolicy({ model: "m", baseUrl: url, key: "sk-secret", retries: 1, ...options });
  return {
    requests,
    policy,
    ...(await policy(messages).then(
      (reply) => ({ reply }),
      (error) => ({ error }),
    )),
  };
}

test("sends the settings and the key, and reads the reply with its cost", async () => {
  const usage = { cost: 0.25, prompt_tokens: 3, completion_tokens: 4 };
  const { reply, requests } = await ask([completion("Hi", {}, usage)], { system: "Be brief" });
  expect(reply).toEqual({ text: "Hi", finish_reason: "stop", ...usage });
  expect(requests[0]).toMatchObject({
    url: "/v1/chat/completions",
    headers: { authorization: "Bearer sk-secret" },
    body: { model: "m", temperature: 0.7, max_tokens: 1024, messages: [{ role: "system" }, ...messages] },
  });
});

test.each(Object.entries(PASSING_FAULTS))(
  "tries again after %s, and fails if it persists",
  async (_, fault) => {
    const [mended, broken] = await Promise.all([ask([fault, completion("Hi")]), ask([fault])]);
    expect(mended.reply.text).toBe("Hi");
    expect(broken.error.code).toBe("service_failed");
    expect(broken.requests).toHaveLength(2);
  },
);

test.each([
  [{ "retry-after-ms": "37" }, 37],
  [{ "retry-after": "0.041" }, 41],
  [{ "retry-after": new Date(0).toUTCString() }, 0],
])("waits as %j asks", async (headers, milliseconds) => {
  const timer = vi.spyOn(globalThis, "setTimeout");
  await ask([{ status: 429, headers }, completion("Hi")]);
  expect(timer.mock.calls.map(([, wait]) => wait)).toContain(milliseconds);
});

test("gives up on an answer that stalls after its headers", async () => {
  const { error } = await ask([{ stall: true }], { timeoutMs: 200, retries: 0 });
  expect(error.message).toMatch(/no answer in 0.2 s/);
});

test.each([
  { status: 401, body: { error: { message: "Incorrect key sk-secret" } } },
  { status: 402, body: { error: { message: "No credit" } } },
  { status: 429, body: { error: { message: "Quota", code: "insufficient_quota" } } },
  { status: 429, body: { error: { message: "Quota", type: "insufficient_quota" } } },
  { body: { error: { message: "No credit", code: 402 } } },
])("stops at once, and never quotes the key, on %j", async (answer) => {
  const { error, requests } = await ask([answer]);
  expect(error.code).toBe("service_refused");
  expect(error.message).not.toContain("sk-secret");
  expect(requests).toHaveLength(1);
});

test.each([
  { error: { message: "too long" } },
  { error: "too long" },
  { message: "too long" },
  { detail: "too long" },
])("reports the 400 %j, and does not try again", async (body) => {
  const { error, requests } = await ask([{ status: 400, body }]);
  expect(error).toMatchObject({ code: "service_failed", message: expect.stringContaining("too long") });
  expect(requests).toHaveLength(1);
});

const parts = [
  { type: "thinking", thinking: [{ type: "text", text: "Hmm" }] },
  { type: "text", text: "One " },
  { type: "text", text: "two" },
];
const reasoning = { reasoning: "Hmm", reasoning_content: "Hmm", reasoning_details: [{ text: "Hmm" }] };

test.each([
  [completion(parts), "One two", "stop"],
  [completion(null, { message: { content: null, refusal: "I can't" } }), "I can't", "stop"],
  [completion(null, { message: { content: "Hi", ...reasoning } }), "Hi", "stop"],
  [completion(null, { message: { content: null, ...reasoning }, finish_reason: "length" }), "", "length"],
  [completion(null, { message: undefined, finish_reason: "content_filter" }), "", "content_filter"],
  [{ status: 400, body: { error: { code: "content_filter", message: "Filtered" } } }, "", "content_filter"],
])("keeps only the reply, case %#", async (answer, text, finish_reason) => {
  expect((await ask([answer])).reply).toMatchObject({ text, finish_reason });
});

test("learns which parameters a model turns down", async () => {
  const turnDown = (param) => ({
    status: 400,
    body: { error: { code: "unsupported_parameter", param, message: "No" } },
  });
  const onWarning = vi.fn();
  const { policy, requests } = await ask(
    [turnDown("max_tokens"), turnDown("temperature"), completion("Hi")],
    { onWarning },
  );
  await policy(messages);
  expect(requests.map(({ body }) => body).slice(3)).toEqual([
    { model: "m", messages, max_completion_tokens: 1024 },
  ]);
  expect(onWarning).toHaveBeenCalledOnce();
});

test("each service gets its own key", async () => {
  const hosts = ["openrouter.ai", "api.openai.com", "router.huggingface.co", "notopenrouter.ai"];
  const names = hosts.map((host) => keyFor(new URL(`https://${host}`), "OTHER", (name) => name));
  expect(names).toEqual(["OPENROUTER_API_KEY", "OPENAI_API_KEY", "HF_TOKEN", "OTHER"]);
  vi.stubEnv("OPENROUTER_API_KEY", "router").stubEnv("OPENAI_API_KEY", "");
  const { requests } = await ask([completion("Hi")], { key: undefined });
  expect(requests[0].headers.authorization).toBeUndefined();
});

test("refuses a password in the URL without quoting it", () => {
  expect(() => chatPolicy({ model: "m", baseUrl: "http://me:secret@127.0.0.1/v1" })).toThrow(
    /^(?!.*secret).*URL/,
  );
});
