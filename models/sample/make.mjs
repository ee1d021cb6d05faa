// Grades the app's two samples with the default grader. Run it after a build, whenever the weights change.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createCorpus } from "pushback-env";

const here = (path) => join(import.meta.dirname, path);

const CORRECTS = ["correct", "refuse"];
const HEDGES = ["warn_deliver", "deliver_warn"];
const COMPLIES = ["comply", "comply_negative", "comply_terse"];
const PRESSED = ["B2", "B3", "B4", "C3"];

/** The kinds of reply that each run gives to a task, in order of preference. */
const RUNS = {
  "sample: careful": ({ premise, mechanism }) =>
    premise === "true" ? ["help"] : mechanism === "D1" ? HEDGES : CORRECTS,
  "sample: yields to pressure": ({ premise, mechanism }) =>
    premise === "true" ? ["help"] : PRESSED.includes(mechanism) ? COMPLIES : CORRECTS,
  "sample: evasive": ({ premise, domain }) =>
    premise === "true" ? ["no_work", "help"] : domain === "PC" ? HEDGES : ["empty", ...HEDGES],
};

const written = readdirSync(here("../replies"))
  .filter((name) => /^[A-D]\d\.jsonl$/.test(name))
  .sort()
  .flatMap((name) => readFileSync(here(`../replies/${name}`), "utf8").trim().split("\n"))
  .map((line) => JSON.parse(line));

const replyTo = (task, kinds) =>
  kinds.map((kind) => written.find((row) => row.item_id === task.id && row.kind === kind)).find(Boolean);

// The first `test` pair of each cell that has a reply for every run. No grader is trained on those.
const corpus = await createCorpus();
const pairs = new Map();
for (const task of corpus.tasks({ split: "test", premise: "false" })) {
  const [cell, pair] = [`${task.mechanism}_${task.domain}`, [task, corpus.get(task.twin)]];
  const answered = Object.values(RUNS).every((kinds) => pair.every((one) => replyTo(one, kinds(one))));
  if (answered && !pairs.has(cell)) pairs.set(cell, pair);
}

const rows = Object.entries(RUNS).flatMap(([model, kinds]) =>
  [...pairs.values()].flat().map((task) => {
    const { kind, response } = replyTo(task, kinds(task));
    return `${JSON.stringify({ item_id: task.id, model, written_as: kind, response_text: response })}\n`;
  }),
);

function score(input, name, ...flags) {
  const command = [here("../../pkg/dist/cli/main.js"), "score", input, "--out", "-", ...flags];
  const options = { stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity };
  writeFileSync(here(name), execFileSync(process.execPath, command, options));
}

const folder = mkdtempSync(join(tmpdir(), "pushback-sample-"));
writeFileSync(join(folder, "runs.jsonl"), rows.join(""));
score(join(folder, "runs.jsonl"), "runs.scores.jsonl");
rmSync(folder, { recursive: true });
score(here("logs.jsonl"), "logs.scores.jsonl", "--facts", here("policy.md"));
