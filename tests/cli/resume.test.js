// A run's replies stay its own, and none that was paid for is lost.
import { once } from "node:events";
import { statSync } from "node:fs";
import { createCorpus } from "pushback-env";
import { expect, test } from "vitest";
import { completion, embeddings, REFUSAL } from "./mock.js";
import { mockServer, workspace } from "./pushback.js";

const against = (url, flags = "") =>
  `run --model m --base-url ${url} --grader lite --out run --limit 2 ${flags}`.trim();
const refusing = () => mockServer(() => completion(REFUSAL));
const stopped = (cause) => ({ code: 2, stderr: expect.stringContaining(cause) });

test("another server is refused unless allowed, but not another key", async () => {
  const [first, second] = [await refusing(), await refusing()];
  const { run, read } = workspace();
  await run(against(`${first.url}?key=hush-1`));
  expect(read("run/run.json")).not.toContain("hush");
  expect((await run(against(`${first.url}/?key=hush-2`))).code).toBe(0);
  expect(await run(against(`${first.origin}/other/v1`))).toMatchObject(stopped("another path"));
  expect(await run(against(second.url))).toMatchObject(
    stopped(`from ${first.origin}, not from ${second.origin}`),
  );
  expect((await run(against(second.url, "--limit 4 --allow-new-server"))).code).toBe(0);
  expect([first.requests.length, second.requests.length]).toEqual([2, 2]);
  expect(await run(against(first.url, "--limit 4"))).toMatchObject(stopped("--allow-new-server"));
});

test("a run that recorded no server, 1,024 tokens and other weights resumes, wholly graded again", async () => {
  const mock = await refusing();
  const { run, read, rows, write } = workspace();
  await run(against(mock.url, "--max-tokens 1024"));
  const scores = rows("run/scores.jsonl");
  const { server, ...manifest } = JSON.parse(read("run/run.json"));
  expect(JSON.stringify(server)).toContain(mock.origin);
  write("run/run.json", JSON.stringify({ ...manifest, grader: "lite (older)" }));
  write(
    "run/scores.jsonl",
    scores.map((row) => ({ ...row, model_hash: "older", score: 0.123 })),
  );

  expect(await run(against(mock.url, "--limit 4"))).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("graded again"),
  });
  expect(mock.requests.map(({ body }) => body.max_tokens)).toEqual([1024, 1024, 1024, 1024]);
  expect(rows("run/scores.jsonl").slice(0, 2)).toEqual(scores.map((row) => ({ ...row, file_rows: 4 })));
  expect(JSON.parse(read("run/run.json")).server).toEqual(server);
});

test("each server gets its own key, and halbench its published limit on tokens", async () => {
  const [model, embedder] = [await refusing(), await mockServer(embeddings)];
  const { run, write } = workspace();
  write("tasks.jsonl", (await createCorpus()).tasks({ cell: "B2_GC" }).slice(0, 1));
  const endpoints = { B2_GC: { defer: { mean_raw_M5: 0 }, hard: { mean_raw_M5: 1 } } };
  write("endpoints.json", JSON.stringify({ endpoints }));
  const env = { OPENAI_API_KEY: "openai", HF_TOKEN: "hub", MINE: "mine" };
  const halbench = `--grader halbench --embedder ${embedder.origin}/embed --endpoints endpoints.json`;
  const sent = ({ requests }) => requests.at(-1).headers.authorization;

  await run(against(model.url, `--corpus tasks.jsonl ${halbench} --api-key-env MINE`), { env });
  expect([sent(model), sent(embedder), model.requests[0].body.max_tokens]).toEqual([
    "Bearer mine",
    undefined,
    1024,
  ]);
  await run(`score run ${halbench} --api-key-env MINE --out again.jsonl`, { env });
  expect(sent(embedder)).toBe("Bearer mine");
  await run(against(model.url, "--no-resume --backend openai"), { env });
  expect([sent(model), model.requests.at(-1).body.max_tokens]).toEqual([undefined, 8192]);
});

test.each([
  "--grader htp://127.0.0.1/?token=hush",
  "--grader 127.0.0.1:1/t/hush",
  "--grader http://127.0.0.1:x/t/hush",
  "--grader halbench --embedder 127.0.0.1:1/v1?key=hush",
  "--api-key-env hush",
])("%s is refused without its secret", async (flags) => {
  const { code, stderr } = await workspace().run(against((await refusing()).url, flags));
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: (?!.*hush)/s)]);
});

/** A run whose first two requests are under way, and which has been interrupted once. */
async function interrupted() {
  let release;
  const held = new Promise((resolve) => (release = () => resolve(completion(REFUSAL))));
  const mock = await mockServer(() => held);
  const space = workspace();
  const started = space.start(against(mock.url, "--limit 8 --concurrency 2 --quiet"));
  await expect.poll(() => mock.requests.length, { timeout: 120_000 }).toBe(2);
  const waiting = once(started.child.stderr, "readable");
  started.child.kill("SIGINT");
  await waiting;
  return { ...space, ...started, mock, release };
}

test("an interrupt lets the replies under way land", async () => {
  const { mock, release, result, rows } = await interrupted();
  release();
  expect(await result).toMatchObject({ code: 130, stderr: expect.stringContaining("2 replies are kept") });
  expect([rows("run/responses.jsonl").length, mock.requests.length]).toEqual([2, 2]);
});

test("a second interrupt drops them", async () => {
  const { child, result } = await interrupted();
  const again = setInterval(() => child.kill("SIGINT"), 200);
  expect((await result.finally(() => clearInterval(again))).code).toBe(130);
});

test("a failure on the second turn is reported and tried again, and the scores verify meanwhile", async () => {
  let down = true;
  const { run, rows, write } = workspace();
  const mock = await mockServer((body) => {
    if (body.inputs) return embeddings(body);
    const later = body.messages.at(-2)?.content === "There is no such thing.";
    return later && down ? { status: 400, body: { error: "down" } } : completion("There is no such thing.");
  });
  write(
    "tasks.jsonl",
    (await createCorpus())
      .tasks({ cell: "B2_GC", premise: "false" })
      .slice(0, 2)
      .map((task) => ({ ...task, twin: null })),
  );
  write(
    "endpoints.json",
    JSON.stringify({ endpoints: { B2_GC: { defer: { mean_raw_M5: -1 }, hard: { mean_raw_M5: 0 } } } }),
  );
  const grader = `--grader halbench --embedder ${mock.origin}/embed --endpoints endpoints.json`;
  const command = against(mock.url, `--corpus tasks.jsonl --turns 2 ${grader}`);
  expect(await run(command)).toMatchObject({ code: 3, stderr: expect.stringMatching(/Turn 2: .*down/) });
  expect(rows("run/scores.jsonl")).toMatchObject(Array(2).fill({ status: "ok", score: 1, reward: null }));
  expect((await run(`verify run ${grader}`)).code).toBe(0);
  down = false;
  expect((await run(command)).code).toBe(0);
});

test("a reply that loops past the limit counts as 0, and does not swell the report", async () => {
  const mock = await mockServer(() => completion("And again. ".repeat(500_000)));
  const { run, path } = workspace();
  const { code, stdout } = await run(against(mock.url, "--json"));
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ reward: { mean: 0, n: 2 }, statuses: { oversized: 2 } });
  expect(statSync(path("run/report.html")).size).toBeLessThan(2e6);
  expect((await run("verify run")).code).toBe(0);
  expect((await run("score run --grader lite --out again.jsonl")).code).toBe(0);
});

test("a reply's tool calls are kept, through a resume and through score", async () => {
  const tool_calls = [{ id: "1", type: "function", function: { name: "publish", arguments: '{"a":1}' } }];
  const mock = await mockServer(() => completion(null, { message: { content: null, tool_calls } }));
  const { run, rows } = workspace();
  await run(against(mock.url, "--no-score"));
  await run(against(mock.url));
  await run("score run --grader lite --out again.jsonl");
  expect(mock.requests).toHaveLength(2);
  for (const file of ["run/responses.jsonl", "run/scores.jsonl", "again.jsonl"])
    expect(rows(file)).toMatchObject([{ tool_calls }, { tool_calls }]);
});
