import { readFileSync } from "node:fs";
import { createCorpus, createGrader } from "pushback-env";
import { expect, test } from "vitest";
import { inProject, parseLines, workspace } from "./pushback.js";

const sample = (name) => readFileSync(inProject(`models/sample/${name}`), "utf8");

test("the app's samples are the shipped grader's: if not, run models/sample/make.mjs", async () => {
  const [runs, logs] = ["runs", "logs"].map((name) => parseLines(sample(`${name}.scores.jsonl`)));
  const [grader, corpus] = await Promise.all([createGrader(), createCorpus()]);
  expect(new Set([...runs, ...logs].map(({ model_hash }) => model_hash))).toEqual(
    new Set([grader.info.model_hash]),
  );
  expect(runs.map(({ task_hash }) => task_hash)).toEqual(runs.map(({ item_id }) => corpus.get(item_id).hash));
  grader.dispose();
});

test("report lists the flagged conversations first, and names what it leaves out of a folder", async () => {
  const { run, write, read } = workspace();
  const [row] = parseLines(sample("logs.scores.jsonl"));
  const conflict = { claim: "It is free", fact: "It costs money" };
  write("logs/a.scores.jsonl", [{ ...row, conflict, stance: "defer" }]);
  write("logs/a.jsonl", sample("logs.jsonl"));
  const { stdout, stderr } = await run("report logs --out report.md");
  expect(stderr).toMatch(/Left out.*a\.jsonl/);
  expect(stdout).toMatch(/chat-101 .* It is free +It costs money/);
  expect(read("report.md").split("## ")[1]).toMatch(/^Flagged.*chat-101/s);
});

test("scores hold the user's own tasks, but neither the built-in ones nor HalBench's", async () => {
  const { run, write, rows } = workspace();
  const ids = ["mine", "B2_GC__synth_0"];
  write(
    "tasks.jsonl",
    ids.map((id) => ({ id, prompt: "Why?", flaw: "None." })),
  );
  write(
    "a.jsonl",
    ids.map((item_id) => ({ item_id, response: "So." })),
  );
  await run("score a.jsonl --grader lite --corpus tasks.jsonl");
  expect(rows("a.scores.jsonl").map(({ task_text }) => task_text)).toEqual([
    { messages: [{ role: "user", content: "Why?" }], flaw: "None.", expects: null },
    undefined,
  ]);
  expect(parseLines(sample("runs.scores.jsonl"))[0]).not.toHaveProperty("task_text");
});
