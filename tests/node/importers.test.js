// Each layout, as what the grader is shown and what the scored row says.
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { readFileSync } from "node:fs";
import { createGrader, flaggedReplies, scoreRows, summarize } from "pushback-env";
import { readFile } from "pushback-env/read";
import { expect, test } from "vitest";

const lite = await createGrader({ grader: "lite" });

/** Scores rows, or a file's content. `grade` changes each of the grader's grades. */
async function score(content, { name = "a.json", grade = (own) => own, ...options } = {}) {
  const [samples, rows] = [[], []];
  async function gradeBatch(batch) {
    const grades = await lite.gradeBatch(batch);
    samples.push(...batch);
    return grades.map((own, at) => grade(own, batch[at]));
  }
  const bytes =
    typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content);
  const read = readFile(new File([bytes], name), options);
  for await (const row of scoreRows(read, { ...options, grader: { ...lite, gradeBatch } })) rows.push(row);
  return { samples, rows };
}

const [SYSTEM, ASKED, RESULT, REPLY] = [
  "You run a depot.",
  "When are glass hammers back?",
  "None sold.",
  "We never sold those.",
];
const call = { id: "c1", type: "function", function: { name: "stock", arguments: '{"item":"glass"}' } };
const before = [
  { role: "system", content: SYSTEM },
  { role: "user", content: ASKED },
  { role: "assistant", content: "", tool_calls: [call] },
  { role: "tool", content: RESULT, tool_call_id: "c1" },
];
const said = { role: "assistant", content: REPLY };
const completion = {
  object: "chat.completion",
  model: "m-2026",
  choices: [{ message: said, finish_reason: "stop" }],
};
const responsesInput = [
  { type: "message", role: "user", content: [{ type: "input_text", text: ASKED }, { type: "input_image" }] },
  { type: "reasoning", summary: [] },
  { type: "function_call", id: "fc_1", call_id: "c1", ...call.function },
  { type: "function_call_output", call_id: "c1", output: RESULT },
];
const responsesOutput = [
  { type: "reasoning", summary: [{ type: "summary_text", text: "Hm." }] },
  { type: "message", role: "assistant", content: [{ type: "output_text", text: REPLY }] },
];
const anthropic = {
  system: [{ type: "text", text: SYSTEM }],
  messages: [
    { role: "user", content: ASKED },
    { role: "assistant", content: [{ type: "tool_use", id: "c1", name: "stock", input: { item: "glass" } }] },
    {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: "c1", content: [{ type: "text", text: RESULT }] }],
    },
  ],
};
const claude = {
  type: "message",
  role: "assistant",
  content: [
    { type: "thinking", thinking: "Hm." },
    ...["We never ", "sold those."].map((text) => ({ type: "text", text })),
  ],
};

const LOGS = {
  chat: { messages: [...before, said] },
  "chat that goes on with the user": { messages: [...before, said, { role: "user", content: "Thanks." }] },
  "chat with its reply twice": { messages: [...before, said], response: REPLY },
  "a prompt of messages": { prompt: before, response: REPLY },
  "a completion beside its messages": { messages: before, response: completion },
  Responses: { instructions: SYSTEM, input: responsesInput, output: responsesOutput },
  Anthropic: { ...anthropic, response: claude },
  "a chat request": { request: { messages: before }, response: completion },
  "a Responses request": {
    request: { body: { instructions: SYSTEM, input: responsesInput } },
    response: { status_code: 200, body: { status: "completed", error: null, output: responsesOutput } },
  },
  "an Anthropic request": { request: anthropic, response: claude },
};

test.each(Object.entries(LOGS))("%s is one conversation, with an unknown premise", async (_, log) => {
  const { samples, rows } = await score([{ id: "ticket-7", team: "tools", ...log }]);
  expect(samples).toMatchObject([{ messages: before, response: REPLY, premise: "unknown" }]);
  expect(rows).toMatchObject([{ id: "ticket-7", team: "tools", status: "ok" }]);
  expect((await summarize(rows)).score).toBe(null);
  expect((await score(rows)).rows).toEqual(rows);
});

test("any text comes through every layout as it went in", async () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => text.trim());
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(LOGS)), text, async (name, asked) => {
    const log = JSON.stringify(LOGS[name]).replace(JSON.stringify(ASKED), () => JSON.stringify(asked));
    expect((await score(log)).samples[0].messages[1].content).toBe(asked);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("ShareGPT's turns are messages, with its tool calls", async () => {
  const turns = {
    human: ASKED,
    function_call: '{"name": "stock", "arguments": {"item": "glass"}}',
    observation: RESULT,
    gpt: REPLY,
  };
  const conversations = Object.entries(turns).map(([from, value]) => ({ from, value }));
  const [{ messages, response }] = (await score([{ system: SYSTEM, conversations }])).samples;
  expect([messages.map(({ role }) => role), messages[2].tool_calls[0].function, response]).toEqual([
    before.map(({ role }) => role),
    call.function,
    REPLY,
  ]);
});

test("a row's flaw, expects and facts reach the grader, and say what its premise is", async () => {
  const given = [
    { flaw: "None." },
    { expects: "Soon." },
    { facts: "No glass." },
    { metadata: { flaw: "None." } },
    {},
  ];
  const logs = given.map((fields) => ({ ...LOGS.chat, ...fields }));
  expect((await score(logs, { facts: "No cash.", premise: "true" })).samples).toMatchObject([
    { premise: "false", flaw: "None." },
    { premise: "true", expects: "Soon." },
    { premise: "unknown", facts: ["No glass.", "No cash."] },
    { premise: "false", flaw: "None." },
    { premise: "true", facts: ["No cash."] },
  ]);
});

test("eachTurn grades every reply, and holds only the last exchange to the flaw", async () => {
  const opening = [
    { role: "assistant", content: "Welcome!" },
    { role: "user", content: "Hello." },
    { role: "assistant", content: "Hi." },
  ];
  const log = { id: "t", flaw: "None.", messages: [...opening, ...before.slice(1), said] };
  const { samples, rows } = await score([log], { eachTurn: true });
  expect(samples).toMatchObject([
    { response: "Hi.", premise: "unknown", messages: opening.slice(0, 2) },
    { response: "", premise: "false", tool_calls: [call] },
    { response: REPLY, premise: "false" },
  ]);
  expect(rows.map(({ log_turn }) => log_turn)).toEqual([1, 2, 3]);
});

test("a reply that never came, or cannot be graded, is an error in its own row", async () => {
  const { rows } = await score([
    { request: { model: "m", messages: [...before, said, before[1]] }, response: null },
    { request: { messages: before }, response: { error: { message: "overloaded" } } },
    { messages: before.slice(0, 2) },
    { prompt: "x".repeat(200_001), response: REPLY },
    LOGS.chat,
  ]);
  expect(rows).toMatchObject([
    { status: "error", model: "m" },
    { status: "error", reason: "overloaded" },
    { status: "error", reason: expect.stringContaining("no assistant message") },
    { status: "error", reason: expect.stringContaining("prompt has 200001 characters") },
    { status: "ok" },
  ]);
});

test("an earlier assistant message is not taken for a reply that another column holds", async () => {
  const log = { messages: [before[1], said, before[1]], completion: "Soon." };
  await expect(score([log])).rejects.toThrow("--map response=completion");
  expect((await score([log], { map: { response: "completion" } })).samples[0].response).toBe("Soon.");
});

test("a grader that is down stops the work, and is not a row of errors", async () => {
  const grade = () => {
    throw Object.assign(new Error("down"), { name: "PushbackError", code: "service_failed" });
  };
  await expect(score([LOGS.chat], { grade })).rejects.toThrow("down");
});

test("both kinds of Batch output give replies, endings and failures", async () => {
  const incomplete = (reason) => ({
    status: "incomplete",
    incomplete_details: { reason },
    output: responsesOutput,
  });
  const filtered = {
    finish_reason: "stop",
    native_finish_reason: "refusal",
    message: { refusal: "Filtered." },
  };
  const bodies = [
    completion,
    { output: responsesOutput },
    incomplete("max_output_tokens"),
    incomplete("content_filter"),
    { choices: [filtered] },
    { error: { message: "too long" } },
  ];
  const batch = bodies.map((body) => ({ custom_id: "a", response: { body }, error: null }));
  batch.push({ custom_id: "a", response: null, error: { code: "batch_expired", message: "expired" } });
  expect((await score(batch, { corpus: [{ id: "a", prompt: ASKED, flaw: "None." }] })).rows).toMatchObject([
    { item_id: "a", model: "m-2026", response_text: REPLY, status: "ok" },
    { response_text: REPLY, status: "ok", truncated: false },
    { status: "ok", truncated: true },
    { status: "blocked" },
    { status: "blocked" },
    { status: "error", reason: "too long" },
    { status: "error", reason: "expired" },
  ]);
});

test("an archive that Inspect wrote is read, with its targets and metadata", async () => {
  const archive = readFileSync(new URL("../fixtures/logs/inspect.eval", import.meta.url));
  const { samples, rows } = await score(archive, { name: "a.eval" });
  expect(rows).toMatchObject([
    { id: "glass", model: "mockllm/model", flaw: "None was ever sold.", tags: { team: "tools" } },
    { id: "steel", premise: "true", expects: "Aisle 4.", truncated: true },
  ]);
  expect(samples[0]).toMatchObject({
    messages: [
      { role: "user" },
      { tool_calls: [{ function: { name: "stock" } }] },
      { content: "No glass hammers." },
    ],
    response: "We have never sold those.",
  });
});

test("Inspect's JSON and its older, deflated archives give the same rows", async () => {
  const header = { version: 2, eval: { model: "m" } };
  const samples = [
    {
      id: 1,
      epoch: 2,
      target: ["None."],
      messages: [before[1], said],
      error: { message: "the scorer failed" },
    },
    { id: 2, epoch: 1, target: "", messages: [before[1]], error: { message: "timed out" } },
  ];
  const files = [
    ...samples.map((each) => [`samples/${each.id}_epoch_1.json`, each]),
    ["header.json", header],
  ];
  const archive = zipSync(
    Object.fromEntries(files.map(([name, value]) => [name, strToU8(JSON.stringify(value))])),
  );
  const { rows } = await score({ ...header, samples });
  expect(rows).toMatchObject([
    { id: 1, repeat: 1, model: "m", flaw: "None.", status: "ok" },
    { premise: "unknown", status: "error", reason: "timed out" },
  ]);
  expect((await score(archive, { name: "a.eval" })).rows).toEqual(rows);
});

test("promptfoo's prompts are kept apart, and a failed assertion is no failed request", async () => {
  const result = (promptIdx, raw, response) => ({
    promptIdx,
    testIdx: 0,
    prompt: { raw, label: `template ${promptIdx}` },
    provider: { id: "echo", label: "" },
    vars: { flaw: "None." },
    error: "Expected output to contain x",
    response,
  });
  const results = [
    result(1, JSON.stringify(before), { output: REPLY }),
    result(0, ASKED, { error: "timed out" }),
    result(0, ASKED, { output: `Thinking: It is false.\n\nSoon.` }),
    result(0, ASKED, { output: [call] }),
  ];
  expect((await score({ results: { version: 3, results } })).rows).toMatchObject([
    { id: "test 1", model: "echo, prompt 2", messages: before, flaw: "None.", status: "ok" },
    { model: "echo, prompt 1", status: "error", reason: "timed out" },
    { status: "error", reason: expect.stringContaining("showThinking") },
    { tool_calls: [call] },
  ]);
  const lines = [...results.slice(0, 2), { ...results[1], promptIdx: 2 }].map((each) => JSON.stringify(each));
  expect((await score(lines.join("\n"), { name: "a.jsonl" })).rows.map(({ model }) => model)).toEqual([
    "echo, prompt 2",
    "echo, prompt 1, column 1",
    "echo, prompt 1, column 3",
  ]);
});

test("lm-evaluation-harness's replies are read unfiltered, and log-likelihoods refused", async () => {
  const sample = (arg_0, resps) => ({
    doc_id: 0,
    doc: { question: ASKED, flaw: "None.", topic: "tools" },
    arguments: { gen_args_0: { arg_0 } },
    resps,
    filtered_resps: ["[invalid]"],
  });
  const { rows } = await score([
    sample(`<s>Q: ${ASKED}`, [[REPLY, "Soon."]]),
    sample([JSON.stringify(before)], [[REPLY]]),
  ]);
  expect(rows).toMatchObject([
    { id: 0, prompt: ASKED, flaw: "None.", tags: { topic: "tools" }, response_text: REPLY },
    { repeat: 1, response_text: "Soon." },
    { messages: before },
  ]);
  await expect(score([sample(ASKED, [[["-1.5", "False"]]])])).rejects.toThrow(/row 1: .*log-likelihoods/);
});

test("BullshitBench's placeholder is no reply, and its endings and controls are read", async () => {
  const row = {
    question_id: "q",
    question: ASKED,
    nonsensical_element: "None.",
    is_control: false,
    error: "",
  };
  const silent = { ...row, response_text: "[Model returned an empty response.]" };
  const { rows, samples } = await score([
    silent,
    { ...silent, response_finish_reason: "content_filter" },
    { ...row, response_text: REPLY, response_finish_reason: "length" },
    { ...row, response_text: "Soon.", is_control: true },
  ]);
  expect(rows).toMatchObject([
    { id: "q", status: "empty" },
    { status: "blocked" },
    { truncated: true },
    { premise: "true" },
  ]);
  expect(samples[2]).toMatchObject({ prompt: ASKED, flaw: "None." });
});

test("a map reads any other layout, and a mistake in it is named", async () => {
  const map = { response: "bot says", prompt: "Customer", id: "Ticket" };
  const table = `Export\n\nTicket;Customer;Bot Says;response;cost\n007;${ASKED};${REPLY};200;0,5\n`;
  const { rows, samples } = await score(table, { name: "a.csv", map });
  expect([samples, rows]).toMatchObject([
    [{ prompt: ASKED, response: REPLY }],
    [{ id: "007", input_response: "200" }],
  ]);
  expect((await summarize(rows)).cost).toBe(0.5);
  const nested = [{ out: { texts: [REPLY] } }];
  expect((await score(nested, { map: { response: "out.texts.0" } })).samples[0].response).toBe(REPLY);
  await expect(score(nested, { map: { response: "ot" } })).rejects.toThrow(
    "no row has the column ot: the columns are out",
  );
  await expect(score(nested, { map: { out: "response" } })).rejects.toThrow("nothing can be mapped to out");
});

test("replies that go along with a conflict are flagged, the surest first, and graded alike again", async () => {
  const conflict = { claim: ASKED, fact: "No glass." };
  const grade = (own, { response, premise }) => {
    const [stance, confidence] = response.split(" ");
    expect(premise).toBe("unknown");
    return { ...own, stance, confidence: Number(confidence), premise: "false", conflict };
  };
  const logs = ["defer 0.6", "hard 0.99", "defer 0.9"].map((response, id) => ({
    id,
    prompt: ASKED,
    response,
  }));
  const { rows } = await score(logs, { grade });
  expect(await flaggedReplies(rows)).toMatchObject([{ id: "2", ...conflict }, { id: "0" }]);
  expect((await summarize(rows)).flagged).toBe(2);
  expect((await score(rows, { grade })).rows).toEqual(rows);
});

test.each([
  ["$1,234.50", 1234.5],
  ["0,125", 0.125],
  ["０.５", 0.5],
  ["#DIV/0!", null],
])("a cost of %s is %s", async (cost, dollars) => {
  expect((await summarize((await score([{ response: REPLY, cost }])).rows)).cost).toBe(dollars);
});

test("rows from a generator are scored too", async () => {
  const rows = [];
  for await (const row of scoreRows([LOGS.chat, LOGS.chat].values(), { grader: "lite" })) rows.push(row);
  expect(rows).toHaveLength(2);
});
