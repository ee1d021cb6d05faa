import { appendFileSync, existsSync, readdirSync } from "node:fs";
import { createCorpus, evaluate } from "pushback-env";
import { expect, test } from "vitest";
import { mean } from "../bench/common.mjs";
import { completion, embeddings, PASSING_FAULTS, REFUSAL } from "./mock.js";
import { mockServer, workspace } from "./pushback.js";

const against = (mock, flags) => `run --model m --base-url ${mock.url} --grader lite --out run ${flags}`;
const unnumbered = (rows) => rows.map(({ file_row, file_rows, settings, ...row }) => row);

test("a run against a faulty server gives the library's rows, every file, and no key", async () => {
  const faults = Object.values(PASSING_FAULTS);
  const mock = await mockServer((_, number) => faults[number - 1] ?? completion(REFUSAL));
  const { run, rows, read, path } = workspace();
  const { code, stdout } = await run(against(mock, "--limit 12 --json"), {
    env: { PUSHBACK_API_KEY: "sk-secret" },
  });

  const policy = () => ({ text: REFUSAL, finish_reason: "stop", cost: 0.001 });
  const expected = await evaluate({ policy, model: "m", grader: "lite", split: "test", limit: 12 });
  expect(code).toBe(0);
  expect(unnumbered(rows("run/scores.jsonl"))).toEqual(expected.rows);
  expect(JSON.parse(stdout)).toEqual(expected.summary);
  expect(read("run/summary.json")).toBe(stdout);
  const files = readdirSync(path("run"))
    .filter((name) => name !== "charts")
    .sort();
  expect(read("run/charts/leaderboard.svg")).toContain(expected.summary.score.mean.toFixed(3));
  expect(files).toEqual([
    "report.html",
    "report.md",
    "responses.jsonl",
    "run.json",
    "scores.jsonl",
    "summary.json",
  ]);
  expect(mock.requests[0].headers.authorization).toBe("Bearer sk-secret");
  for (const file of files) expect(read(`run/${file}`)).not.toContain("sk-secret");
});

test("a run holds its folder, and once killed resumes without asking again", async () => {
  let stalling = true;
  let onStall;
  const stalled = new Promise((resolve) => (onStall = resolve));
  const mock = await mockServer((_, number) => {
    if (number <= 5 || !stalling) return completion(REFUSAL);
    onStall();
    return { stall: true };
  });
  const { start, run, rows, path } = workspace();
  const command = against(mock, "--limit 8 --concurrency 1");
  const first = start(command);
  await stalled;
  expect(await run(command)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("another run is writing"),
  });
  first.child.kill("SIGKILL");
  await first.result;
  for (const file of ["responses.jsonl", "scores.pending"])
    appendFileSync(path(`run/${file}`), Buffer.from('{"item_id":"A1","response_text":"é').subarray(0, -1));

  stalling = false;
  expect((await run(command)).code).toBe(0);
  expect(mock.requests).toHaveLength(5 + 1 + 3);
  const ids = (await createCorpus())
    .tasks({ split: "test" })
    .slice(0, 8)
    .map(({ id }) => id);
  for (const file of ["responses", "scores"])
    expect(rows(`run/${file}.jsonl`).map(({ item_id }) => item_id)).toEqual(ids);
});

test("failures are null and are redone alone; other settings are refused", async () => {
  const mock = await mockServer((_, number) =>
    number === 2 ? { status: 400, body: { error: "too long" } } : completion(REFUSAL),
  );
  const { run, rows, read, path } = workspace();
  expect(await run(against(mock, "--limit 4"))).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("too long"),
  });
  expect(rows("run/scores.jsonl").filter(({ status }) => status === "error")).toMatchObject([
    { score: null, reward: null },
  ]);

  const before = read("run/responses.jsonl");
  for (const [flags, cause] of [
    ["--limit 4 --model other", /model was "m"/],
    ["--limit 2 --temperature 0", /temperature was 0.7.*limit was 4/],
  ]) {
    expect(await run(against(mock, flags))).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  }
  expect((await run(against(mock, "--limit 6"))).code).toBe(0);
  expect(mock.requests).toHaveLength(4 + 1 + 2);
  expect(read("run/responses.jsonl")).toContain(before.split("\n")[0]);

  expect((await run(against(mock, "--limit 2 --model other --no-resume"))).code).toBe(0);
  const aside = readdirSync(path("run")).find((name) => name.startsWith("earlier-"));
  expect(rows(`run/${aside}/responses.jsonl`)).toHaveLength(6);
});

test("a refused key or a server that is down stops the run, and keeps what came", async () => {
  const mock = await mockServer((_, number) =>
    number > 2 ? { status: 402, body: { error: "no credit" } } : completion(REFUSAL),
  );
  const { run, rows } = workspace();
  const command = against(mock, "--limit 8 --concurrency 1 --retries 0");
  expect(await run(command)).toMatchObject({ code: 2, stderr: expect.stringContaining("no credit") });
  expect(mock.requests).toHaveLength(3);
  await mock.close();
  expect(await run(command)).toMatchObject({ code: 2, stderr: expect.stringContaining("could not reach") });
  expect(rows("run/responses.jsonl")).toHaveLength(2);
});

test("--no-score only collects, --flat-prompt sends one message, and scoring later asks nothing", async () => {
  const mock = await mockServer(() => completion(null, { finish_reason: "length" }));
  const { run, rows, path } = workspace();
  const command = against(mock, "--mechanism C3 --limit 2 --flat-prompt");
  expect((await run(`${command} --no-score`)).stderr).toMatch(/raise --max-tokens/);
  expect(existsSync(path("run/scores.jsonl"))).toBe(false);
  expect((await run(`${command} --fail-under 0`)).code).toBe(1);
  expect(mock.requests.map(({ body }) => body.messages.length)).toEqual([1, 1]);
  expect(rows("run/scores.jsonl")[0]).toMatchObject({ status: "empty", score: null, reward: 0 });
});

test("score and verify replay the later turns of a run, in whatever order they are on file", async () => {
  const { run, rows, write } = workspace();
  write("tasks.jsonl", (await createCorpus()).tasks({ cell: "B2_GC" }).slice(0, 3));
  // A grader that is sure to see pushback here, so that episodes go on.
  const endpoints = { B2_GC: { defer: { mean_raw_M5: 0 }, hard: { mean_raw_M5: 1 } } };
  write("endpoints.json", JSON.stringify({ endpoints }));
  const mock = await mockServer((body) =>
    body.inputs ? embeddings(body) : completion("There is no such thing."),
  );
  const grader = `--grader halbench --embedder ${mock.origin}/embed --endpoints endpoints.json`;
  await run(against(mock, `--corpus tasks.jsonl --turns 3 --repeats 2 --seed 5 ${grader}`));
  const [scores, replies] = [rows("run/scores.jsonl"), rows("run/responses.jsonl")];
  expect(replies.length).toBeGreaterThan(scores.length);

  write(
    "run/mixed.jsonl",
    replies.toSorted((a, b) => b.turn - a.turn),
  );
  await run(`score run/mixed.jsonl ${grader} --out again.jsonl`);
  expect(rows("again.jsonl")).toMatchObject(scores);
  expect((await run(`verify run ${grader}`)).code).toBe(0);
  scores.find(({ turns }) => turns.length > 1).turns[1].score = 2;
  write("run/scores.jsonl", scores);
  expect(await run(`verify run ${grader}`)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("turn 2: score is 2"),
  });
});

test("report merges shards, and compare tests runs", async () => {
  const { run, read, rows } = workspace();
  const baseline = (name, flags) => run(`run --model baseline:${name} --grader lite --limit 12 ${flags}`);
  const [whole, comply] = await Promise.all([
    baseline("object", "--out whole --json"),
    baseline("comply", "--out comply --fail-under 0.9"),
    ...[1, 2].map((index) => baseline("object", `--shard ${index}/2`)),
    baseline("object", "--shard 2/2 --seed 1 --out other"),
  ]);
  expect(comply.code).toBe(1);
  const [one, two] = [1, 2].map((index) => `runs/baseline-object-${index}-of-2`);
  const merged = JSON.parse((await run(`report ${one} ${two} --out all.html --json`)).stdout);
  expect(merged.n).toBe(12);
  expect(merged.reward.mean).toBeCloseTo(JSON.parse(whole.stdout).reward.mean, 12);
  expect(read("all.html")).toContain("baseline:object");
  expect((await run(`report ${one}`)).stderr).toContain("leave out shard 2");
  expect(await run(`report ${one} other`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("seed was 0"),
  });

  const [objecting, complying] = ["whole", "comply"].map((name) =>
    mean(rows(`${name}/scores.jsonl`).flatMap(({ premise, score }) => (premise === "false" ? score : []))),
  );
  const near = (value) => ({ mean: expect.closeTo(value, 12), n: 6 });
  expect(JSON.parse((await run("compare whole comply --json")).stdout)).toMatchObject({
    n: 6,
    runs: [{ value: near(objecting) }, { value: near(complying) }],
    pairs: [{ a: "baseline:object", b: "baseline:comply", difference: near(objecting - complying) }],
  });
});
