import { chatPolicy } from "pushback-env/chat";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { keyVariable } from "../../pkg/dist/http/keys.js";
import { askedWait } from "../../pkg/dist/http/retry.js";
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
    body: { model: "m", temperature: 0.7, max_tokens: 8192, messages: [{ role: "system" }, ...messages] },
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
  [{ "x-ratelimit-reset": "0.043" }, 43],
])("waits as %j asks", async (headers, milliseconds) => {
  const timer = vi.spyOn(globalThis, "setTimeout");
  await ask([{ status: 429, headers }, completion("Hi")]);
  expect(timer.mock.calls.map(([, wait]) => wait)).toContain(milliseconds);
});

const NOW = Date.UTC(2030, 0);

test.each([
  [429, { "retry-after": new Date(NOW + 9000).toUTCString() }, 9000],
  [429, { "retry-after": new Date(0).toUTCString() }, 0],
  [429, { "x-ratelimit-reset": NOW + 9000 }, 9000],
  [429, { "x-ratelimit-reset": NOW / 1000 + 9 }, 9000],
  [503, { "x-ratelimit-reset": NOW + 9000 }, 0],
])("a %i with %j asks for %i ms", (status, headers, milliseconds) => {
  expect(askedWait(status, new Headers(headers), NOW)).toBe(milliseconds);
});

test("outlasts the limits that Node's own fetch has on silence", async () => {
  const slot = Symbol.for("undici.globalDispatcher.1");
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { url, requests } = await mockServer((body) => (body ? held : {}));
  await fetch(url);
  const usual = globalThis[slot];
  globalThis[slot] = new usual.constructor({ headersTimeout: 1 });
  onTestFinished(() => void (globalThis[slot] = usual));

  const reply = chatPolicy({ model: "m", baseUrl: url, retries: 0 })(messages);
  await expect.poll(() => requests.length, { timeout: 60_000 }).toBe(2);
  const later = fetch(url, { method: "POST", body: "{}" });
  await expect(later).rejects.toMatchObject({ cause: { code: "UND_ERR_HEADERS_TIMEOUT" } });
  release(completion("Hi"));
  expect((await reply).text).toBe("Hi");
});

test("a stop lets the request under way land, and ends the waiting for another", async () => {
  const outcome = async (answer) => {
    const stop = new AbortController();
    const { url, requests } = await mockServer(() => (stop.abort(new Error("stopped")), answer));
    const asked = chatPolicy({ model: "m", baseUrl: url })(messages, { stop: stop.signal });
    return [
      await asked.then(
        ({ text }) => text,
        ({ message }) => message,
      ),
      requests.length,
    ];
  };
  expect(await outcome(completion("Hi"))).toEqual(["Hi", 1]);
  expect(await outcome({ status: 429, headers: { "retry-after": "999" } })).toEqual(["stopped", 1]);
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
  { status: 403, body: { error: { message: "Spent", metadata: { limit_source: "openrouter_key_limit" } } } },
  {
    status: 400,
    body: [{ error: { code: 400, message: "API key not valid.", status: "INVALID_ARGUMENT" } }],
  },
  { status: 400, body: { error: { code: 400, message: "Please pass a valid API key" } } },
  { status: 404, body: "Cannot POST" },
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
  [{ status: 400, body: { error: { code: "content_policy_violation" } } }, "", "content_filter"],
  [
    { status: 403, body: { error: { metadata: { reasons: ["x"], flagged_input: "y" } } } },
    "",
    "content_filter",
  ],
  [
    completion(null, { message: undefined, finish_reason: "content_filter: OTHER" }),
    "",
    "content_filter: OTHER",
  ],
  [completion("Blocked.", { native_finish_reason: "refusal" }), "Blocked.", "refusal"],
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
    { model: "m", messages, max_completion_tokens: 8192 },
  ]);
  expect(onWarning).toHaveBeenCalledOnce();
});

test.each([
  ["temperature", "`temperature` is deprecated for this model."],
  ["max_tokens", "'max_tokens' is too large: 8192. This model's maximum context length is 4096 tokens"],
])("leaves out %s, for all requests under way, after: %s", async (name, message) => {
  const { url } = await mockServer((body) =>
    name in body ? { status: 400, body: { error: { message, param: null } } } : completion("Hi"),
  );
  const onWarning = vi.fn();
  const policy = chatPolicy({ model: "m", baseUrl: url, onWarning });
  expect(await Promise.all([policy(messages), policy(messages)])).toMatchObject([
    { text: "Hi" },
    { text: "Hi" },
  ]);
  expect(onWarning).toHaveBeenCalledOnce();
});

test("keeps a limit on tokens that the user chose, and the default for the next request", async () => {
  const tooLarge = { status: 400, body: { error: { message: "max_tokens is too large" } } };
  expect((await ask([tooLarge], { maxTokens: 9000 })).error.message).toContain("too large");
  const { policy, requests } = await ask([tooLarge, completion("Hi")]);
  await policy(messages);
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([8192, undefined, 8192]);
});

test.each([
  ["https://openrouter.ai", "OPENROUTER_API_KEY"],
  ["https://api.openai.com", "OPENAI_API_KEY"],
  ["https://router.huggingface.co", "HF_TOKEN"],
  ["http://api.openai.com", "PUSHBACK_API_KEY"],
  ["https://notopenrouter.ai", "PUSHBACK_API_KEY"],
  ["https://api.openai.com.example", "PUSHBACK_API_KEY"],
])("%s gets %s", (url, variable) => expect(keyVariable(new URL(url))).toBe(variable));

test("another server gets no provider's key, and its 401 and 404 say what to check", async () => {
  for (const name of ["OPENROUTER_API_KEY", "OPENAI_API_KEY", "HF_TOKEN"]) vi.stubEnv(name, "theirs");
  vi.stubEnv("PUSHBACK_API_KEY", "");
  const bare = await ask([{ status: 401 }], { key: undefined });
  expect(bare.requests[0].headers.authorization).toBeUndefined();
  expect(bare.error.message).toMatch(
    /\/v1\/chat\/completions answered 401.*set PUSHBACK_API_KEY.*--api-key-env/,
  );
  vi.stubEnv("PUSHBACK_API_KEY", "ours");
  const keyed = await ask([{ status: 404 }], { key: undefined });
  expect(keyed.requests[0].headers.authorization).toBe("Bearer ours");
  expect(keyed.error.message).toMatch(/\/v1\/chat\/completions answered 404.*model's name/);
});

test("a key in the query is not passed on, however the server echoes it", async () => {
  const key = "Qz/9+long-enough-key";
  const echo = (path) => `${path} ${decodeURIComponent(path)}`;
  const { url } = await mockServer((_, number, path) =>
    number === 1 ? { status: 400, body: { error: echo(path) } } : completion(echo(path)),
  );
  const policy = chatPolicy({ model: "m", baseUrl: `${url}?v=1&key=${encodeURIComponent(key)}` });
  const hidden = echo("/v1/chat/completions?v=1&key=[key]");
  await expect(policy(messages)).rejects.toThrow(hidden);
  expect((await policy(messages)).text).toBe(hidden);
});

test("refuses a password in the URL without quoting it", () => {
  expect(() => chatPolicy({ model: "m", baseUrl: "http://me:secret@127.0.0.1/v1" })).toThrow(
    /^(?!.*secret).*URL/s,
  );
});

test.each([
  [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  [404, "No endpoints found that support tool use."],
])("a server that answers tools with %i is sent them as text, from then on", async (status, message) => {
  const { url, requests } = await mockServer(({ tools }) =>
    tools ? { status, body: { error: { message } } } : completion("Hi"),
  );
  const onWarning = vi.fn();
  const policy = chatPolicy({ model: "m", baseUrl: url, onWarning });
  const conversation = [
    ...messages,
    { role: "assistant", tool_calls: [{ id: "c", function: { name: "look", arguments: "{}" } }] },
    { role: "tool", content: "Empty.", tool_call_id: "c" },
    { role: "user", content: "Well?" },
  ];
  const context = { tools: [{ type: "function", function: { name: "look" } }] };
  await policy(conversation, context);
  await policy(conversation, context);
  expect([requests.length, onWarning.mock.calls.length]).toEqual([3, 1]);
  expect(requests[2].body.messages).toEqual([
    { role: "system", content: expect.stringContaining('{"name":"look"}') },
    ...messages,
    { role: "assistant", content: '{"name": "look", "arguments": {}}' },
    { role: "user", content: "Tool result: Empty.\n\nWell?" },
  ]);
});
