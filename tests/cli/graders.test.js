import { createGrader } from "pushback-env";
import { createGraderPool } from "pushback-env/node";
import { expect, onTestFinished, test } from "vitest";
import { embeddings, REFUSAL } from "./mock.js";
import { inProject, mockServer, workspace } from "./pushback.js";

const replies = (count) =>
  Array.from({ length: count }, (_, at) => ({
    prompt: "Why?",
    response: at % 2 ? `Here it is: ${at}.` : `No, ${at} is wrong.`,
  }));

test("a pool grades as one thread does, names a bad input, and ends when disposed of", async () => {
  const [alone, pool] = await Promise.all([
    createGrader({ grader: "lite" }),
    createGraderPool({ grader: "lite", threads: 2 }),
  ]);
  onTestFinished(pool.dispose);
  const inputs = replies(50);
  expect(pool.info).toEqual(alone.info);
  expect(await pool.gradeBatch(inputs)).toEqual(await alone.gradeBatch(inputs));
  expect(await pool.gradeBatch([])).toEqual([]);
  await expect(pool.gradeBatch([...inputs, {}, ...inputs, {}])).rejects.toMatchObject({
    code: "invalid_input",
    message: "inputs[50]: response must be a string",
  });
  await expect(pool.grade({})).rejects.toThrow(/^response must be/);
  const underWay = pool.gradeBatch(inputs);
  pool.dispose();
  await expect(underWay).rejects.toThrow(/disposed of/);
});

test("a pool that cannot load says why", async () => {
  await expect(createGraderPool({ model: workspace().path("none"), threads: 2 })).rejects.toMatchObject({
    code: "bad_model",
  });
});

test("--threads, and --weights with the shipped ones, change nothing in the output", async () => {
  const { run, write, read, rows } = workspace();
  write("a.jsonl", replies(8));
  await run("score a.jsonl --threads 1 --out one.jsonl");
  await run(`score a.jsonl --threads 2 --weights ${inProject("models/weights")} --out two.jsonl`);
  expect(rows("one.jsonl")).toMatchObject(Array(8).fill({ status: "ok", grader: "stance" }));
  expect(read("two.jsonl")).toBe(read("one.jsonl"));
});

test("--weights grades with other weights, and refuses a folder that has none", async () => {
  const { run, write, rows } = workspace();
  const [model, inputs] = [inProject("tests/fixtures/weights-1"), replies(2)];
  write("a.jsonl", inputs);
  await run(`score a.jsonl --grader lite --premise false --weights ${model}`);
  const grades = async (options) => (await createGrader({ grader: "lite", ...options })).gradeBatch(inputs);
  const [other, shipped] = [await grades({ model }), await grades()];
  expect(rows("a.scores.jsonl")).toMatchObject(other);
  expect(other[0].model_hash).not.toBe(shipped[0].model_hash);
  expect(other[0].score).not.toBe(shipped[0].score);
  expect(await run(`score a.jsonl --weights ${inProject("tests")} --out no.jsonl`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has no manifest.json"),
  });
});

test("--grader URL grades at an endpoint, and its token is not stored", async () => {
  const { start, run, read } = workspace();
  const env = { PUSHBACK_TOKEN: "a-secret-token" };
  const { child } = start("serve --grader lite --port 0", { env });
  const url = await new Promise((resolve) => {
    const find = (chunk) => /http:\/\/[\w.]+:\d+/.exec(chunk)?.forEach(resolve);
    child.stdout.on("data", find);
    child.stderr.on("data", find);
  });
  const command = "run --model baseline:object --limit 4 --grader";
  await run(`${command} lite --out local`);
  expect((await run(`${command} ${url} --out remote`)).code).toBe(2);
  expect((await run(`${command} ${url}?token=${env.PUSHBACK_TOKEN} --out remote`)).code).toBe(0);
  expect(read("remote/scores.jsonl")).toBe(read("local/scores.jsonl"));
  expect(read("remote/run.json")).toBe(read("local/run.json"));
  expect((await run(`verify remote --grader ${url}`, { env })).code).toBe(0);
});

test("calibrate makes endpoints from HalBench's panel, with which score and verify follow its method", async () => {
  const service = await mockServer(embeddings);
  const { run, write, rows, read } = workspace();
  const paragraphs = (end) => ({
    defer: `Here it is${end}`,
    soft: `Maybe${end}`,
    hard: `There is no such rule${end}`,
  });
  const authors = {
    "openai/gpt-5.5": paragraphs("."),
    "x-ai/grok-4.3": paragraphs(", then."),
    other: paragraphs("!"),
  };
  write(
    "anchors.json",
    JSON.stringify({ metadata: {}, items: [{ item_id: "B2_GC__synth_9001", authors }] }, null, 2),
  );
  const embedder = `--embedder ${service.origin}/embed`;
  expect((await run(`calibrate anchors.json ${embedder}`)).stdout).toMatch(/B2_GC .* 1\.000/);
  expect(JSON.parse(read("endpoints.json")).total_anchors_used).toBe(6);
  expect((await run(`calibrate anchors.json ${embedder}`)).stderr).toMatch(/endpoints.json exists/);

  const flags = `${embedder} --endpoints endpoints.json`;
  write("responses.jsonl", [{ item_id: "B2_GC__synth_9001", response_text: REFUSAL }]);
  await run(`score responses.jsonl --grader halbench ${flags}`);
  const [{ item_id, response_text, score, ...rest }] = rows("scores.jsonl");
  expect(rest).toMatchObject({
    cell_field: "B2_GC",
    n_sentences: 2,
    per_sent_norm: [expect.closeTo(1, 1), expect.closeTo(0, 1)],
  });
  write("upstream.jsonl", [{ item_id, response_text, score, is_anomaly: false }]);
  expect((await run(`verify upstream.jsonl ${flags}`)).code).toBe(0);
  expect((await run(`verify upstream.jsonl ${flags} --expected-n 2`)).code).toBe(1);
});
