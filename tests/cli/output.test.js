// What `score` writes, what it will not write over, and how it resumes.
import { parse } from "csv-parse/sync";
import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { embeddings, REFUSAL } from "./mock.js";
import { mockServer, parseLines, workspace } from "./pushback.js";

const reply = { prompt: "Why?", response: REFUSAL };

test("one input's scores do not replace another's, nor any replies", async () => {
  const { run, write, read } = workspace();
  write("a.jsonl", [reply]);
  write("a.csv", "prompt,response\nHow?,So.\n");
  for (const input of ["a.jsonl", "./a.jsonl"])
    expect((await run(`score ${input} --grader lite`)).code).toBe(0);
  const kept = [read("a.scores.jsonl"), read("a.jsonl")];
  expect((await run("score a.csv --grader lite")).stderr).toContain("was not scored from a.csv");
  expect((await run("score a.csv --grader lite --out a.jsonl")).stderr).toContain("holds replies");
  expect([read("a.scores.jsonl"), read("a.jsonl")]).toEqual(kept);
});

test("--out takes the same input again, edited or not, and never another", async () => {
  const { run, write, rows } = workspace();
  for (const name of ["a/in.jsonl", "b/in.jsonl", "a/other.jsonl"]) write(name, [{ ...reply, id: name }]);
  const score = async (file, out, input) =>
    (await run(`score ${file} --grader lite --out ${out}`, { input })).code;
  await Promise.all([score("a/in.jsonl", "out.jsonl"), score("a/in.jsonl", "out.csv")]);
  const others = [
    score("b/in.jsonl", "out.jsonl"),
    score("a/other.jsonl", "out.jsonl"),
    score("-", "out.jsonl", JSON.stringify(reply)),
    score("b/in.jsonl", "out.csv"),
  ];
  expect(await Promise.all(others)).toEqual([2, 2, 2, 2]);
  expect(rows("out.jsonl")).toMatchObject([{ id: "a/in.jsonl" }]);
  write("a/in.jsonl", [{ ...reply, id: "edited" }]);
  expect(await Promise.all([score("./a/in.jsonl", "out.jsonl"), score("a/in.jsonl", "out.csv")])).toEqual([
    0, 0,
  ]);
  expect(rows("out.jsonl")).toMatchObject([{ id: "edited" }]);
});

test("no command replaces a run's files with other results", async () => {
  const { run, write, read } = workspace();
  write("a.jsonl", [reply]);
  const start = "run --model baseline:object --grader lite --limit 2 --out";
  await Promise.all([
    run(`${start} run`),
    run(`${start} raw --no-score`),
    run("score a.jsonl --grader lite"),
  ]);
  const names = ["responses.jsonl", "scores.jsonl", "run.json", "summary.json", "report.md"];
  const before = names.map((name) => read(`run/${name}`));
  const commands = [
    ...names.slice(0, 3).map((name) => `score a.jsonl --grader lite --out run/${name}`),
    "score run --grader lite",
    "report a.scores.jsonl --out run",
    "report a.scores.jsonl --out run/report.md",
  ];
  const refused = { code: 2, stderr: expect.stringMatching(/name another/) };
  for (const command of commands) expect(await run(command), command).toMatchObject(refused);
  expect(names.map((name) => read(`run/${name}`))).toEqual(before);
  expect((await run("score raw --grader lite")).code).toBe(0);
  expect((await run("verify raw")).code).toBe(0);
});

test("in a .csv, text stays text", async () => {
  const { run, write, read } = workspace();
  const texts = ["=1+1", "- A list,\n- of two", "@here", "007", "3/4", "1234567890123456", 'Café "so"'];
  write(
    "a.jsonl",
    texts.map((response, at) => ({ response, ...(at > 0 && { change: -1 }) })),
  );
  await run("score a.jsonl --grader lite --out a.csv");
  const rows = parse(read("a.csv"), { bom: true, columns: true });
  expect(rows.map(({ response }) => response)).toEqual([
    ...texts.slice(0, -1).map((text) => `'${text}`),
    texts.at(-1),
  ]);
  expect(rows[1]).toMatchObject({ change: "-1", truncated: "false", read_from: "a.jsonl:2" });
  expect((await run("report a.csv")).stderr).toContain("give the .jsonl");
});

test("--facts, --map and --each-turn are passed on, and a row in error sets the exit code", async () => {
  const { run, write, rows } = workspace();
  const turns = ["user", "assistant", "user", "assistant"].map((role) => ({ role, content: "Hello there." }));
  write("a.jsonl", [{ chat: turns }, { chat: turns.slice(0, 1) }]);
  write("policy.md", "Refunds take 30 days.");
  const flags = "--grader lite --map messages=chat --facts";
  expect(await run(`score a.jsonl --each-turn ${flags} policy.md`)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("a.jsonl:2: The conversation has no assistant message"),
  });
  expect(rows("a.scores.jsonl")).toMatchObject([{ log_turn: 1 }, { log_turn: 2 }, { status: "error" }]);
  expect((await run("verify a.scores.jsonl --facts policy.md")).code).toBe(0);
  expect((await run(`validate a.jsonl ${flags} none.md`)).stderr).toContain("--facts none.md: no such file");
});

test("after a kill, score grades only what is left, unless the input has changed", async () => {
  const { start, write, read, path } = workspace();
  const rows = Array.from({ length: 64 }, (_, at) => ({
    cell_field: "B2_GC",
    response: `Reply number ${at}.`,
  }));
  write("a.jsonl", rows);
  write(
    "endpoints.json",
    JSON.stringify({ endpoints: { B2_GC: { defer: { mean_raw_M5: 0 }, hard: { mean_raw_M5: 1 } } } }),
  );
  let victim;
  const asksFor = (body, number) => JSON.stringify(body).includes(`number ${number}`);
  const service = await mockServer((body) => {
    if (asksFor(body, 40)) victim?.child.kill("SIGKILL");
    return embeddings(body);
  });
  const command = (out) =>
    `score a.jsonl --embedder ${service.origin}/embed --endpoints endpoints.json --concurrency 1 --out ${out}`;
  // Vectors that were cached would hide what is asked for again.
  let tries = 0;
  const attempt = (out) => start(command(out), { env: { PUSHBACK_CACHE: path(`cache-${tries++}`) } });
  async function killed(out) {
    await (victim = attempt(out)).result;
    victim = undefined;
    service.requests.length = 0;
    expect(existsSync(path(out))).toBe(false);
  }
  await attempt("whole.jsonl").result;

  await killed("resumed.jsonl");
  write("resumed.jsonl.pending", `${read("resumed.jsonl.pending")}{"cut sho`);
  expect((await attempt("resumed.jsonl").result).stderr).toContain("Resuming after 32 of 64");
  const wasAsked = (number) => service.requests.some(({ body }) => asksFor(body, number));
  expect([31, 32].map(wasAsked)).toEqual([false, true]);
  expect(read("resumed.jsonl")).toBe(read("whole.jsonl"));

  await killed("changed.jsonl");
  write("a.jsonl", rows.toReversed());
  expect(await attempt("changed.jsonl").result).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining("Resuming"),
  });
  expect(parseLines(read("changed.jsonl"))).toMatchObject(rows.toReversed());
  expect(readdirSync(path(".")).filter((name) => name.endsWith(".pending"))).toEqual([]);
});
