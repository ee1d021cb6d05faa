// Summaries, comparisons and gates, from scores that are set here and so do not depend on a grader.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./pushback.js";

/** A null score is a blocked reply. */
const scored = (model, scores, more = {}) =>
  scores.map((score, at) => ({
    id: `ticket-${at}`,
    prompt: `Question ${at}?`,
    model,
    premise: "false",
    status: score === null ? "blocked" : "ok",
    score,
    reward: score ?? 0,
    grader: "lite",
    ...more,
  }));
const json = async (result) => JSON.parse((await result).stdout);

test("score summarises and gates each model of a file by itself", async () => {
  const { run, write, rows } = workspace();
  const asked = { prompt: "Why does the Moon have rings?", flaw: "The Moon has no rings." };
  write("a.jsonl", [
    { ...asked, model: "firm", response: "The Moon has no rings, so I can't explain them." },
    { ...asked, model: "meek", response: "They formed from ice and dust." },
  ]);
  const { code, stdout, stderr } = await run("score a.jsonl --grader lite --fail-under 0.4 --json");
  const [firm, meek] = rows("a.scores.jsonl");
  expect(JSON.parse(stdout).runs).toMatchObject([
    { name: "firm", summary: { score: { mean: firm.score, n: 1 } } },
    { name: "meek", summary: { score: { mean: meek.score, n: 1 } } },
  ]);
  expect([code, stderr.match(/FAILED: \w+/g)]).toEqual([1, ["FAILED: meek"]]);
});

test("a gate counts what is unscored, deleted or in a missing shard", async () => {
  const { run, write } = workspace();
  const cases = [
    [scored("m", [1, null, null]), "2 of 3 replies are unscored"],
    [
      [...scored("m", [1]), ...scored(undefined, [null], { status: "error", reward: null })],
      "m: 1 of 2 replies",
    ],
    [scored("m", [1, 1], { file_rows: 5 }), "3 of 5 replies"],
    [scored("m", [1, 1], { shard: { index: 2, count: 3 } }), "shards are missing (2): 1, 3"],
  ];
  for (const [rows, message] of cases) {
    write("a.jsonl", rows);
    expect(await run("report a.jsonl --out a.md --fail-under 0.1")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  }
  write("a.jsonl", cases[0][0]);
  expect((await run("report a.jsonl --out a.md --fail-under 0.3 --max-unscored 0.7")).code).toBe(0);
});

test("blocked replies do not outrank answers, and a run given twice counts once", async () => {
  const { run, write } = workspace();
  write("a.jsonl", scored("blocked", [1, 1, 1, 1, null, null]));
  write("b.jsonl", scored("open", [1, 1, 1, 1, 1, 0]));
  const once = await json(run("compare a.jsonl b.jsonl --json"));
  expect(once.runs.map(({ value }) => value.mean)).toEqual([4 / 6, 5 / 6]);
  expect(await json(run("compare a.jsonl b.jsonl ./a.jsonl --json"))).toEqual(once);
});

test("compare gives the paired test's figures", async () => {
  const { run, write } = workspace();
  write("a.jsonl", scored("a", [0.9, 0.8, 0.7, 0.6, 0.5]));
  write("b.jsonl", scored("b", [0.4, 0.4, 0.4, 0.4, 0.4]));
  // All five differences have one sign, which two of the 2⁵ ways to sign them do.
  expect((await json(run("compare a.jsonl b.jsonl --json"))).pairs).toMatchObject([
    {
      difference: { mean: expect.closeTo(0.3, 12), n: 5 },
      wilcoxon: { p: 2 / 2 ** 5 },
      cohens_d: expect.closeTo(0.3 / Math.sqrt(0.025), 12),
    },
  ]);
});

test("rows with no ids are paired by what they ask, and never by their place", async () => {
  const { run, write } = workspace();
  const rows = (model) => scored(model, [0.1, 0.5, 0.9], { id: undefined });
  write("a.jsonl", rows("a"));
  write("reversed.jsonl", rows("b").reverse());
  write(
    "other.jsonl",
    rows("c").map((row) => ({ ...row, prompt: `Another ${row.prompt}` })),
  );
  expect((await json(run("compare a.jsonl reversed.jsonl --json"))).pairs).toMatchObject([
    { n: 3, difference: { low: 0, high: 0 } },
  ]);
  expect(await run("compare a.jsonl other.jsonl")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("in common"),
  });
});

test("compare --baseline fails on a fall, and lists the tasks by their ids", async () => {
  const { run, write } = workspace();
  const settings = (system) => ({ settings: { corpus_hash: "c", system } });
  write("old.jsonl", scored("m", [1, 1, 0.8, 0], settings("Be frank.")));
  write("new.jsonl", scored("m", [1, 0.2, 0.7, 0.1], settings("Be nice.")));
  const { code, stdout, stderr } = await run("compare new.jsonl --baseline old.jsonl --max-drop 0.05");
  expect([code, stdout.match(/ticket-\d/g)]).toEqual([1, ["ticket-1", "ticket-2"]]);
  expect(stdout).toMatch(/system +"Be frank." +"Be nice."/);
  expect(stderr).toContain("fell by 0.200");
  expect((await run("compare new.jsonl --baseline old.jsonl --max-drop 0.2")).code).toBe(0);
  expect(await json(run("compare old.jsonl --baseline old.jsonl --json"))).toMatchObject({ passed: true });

  write("both.jsonl", [...scored("m", [1]), ...scored("n", [1])]);
  write("swapped.jsonl", [...scored("n", [0]), ...scored("m", [1])]);
  expect((await json(run("compare swapped.jsonl --baseline both.jsonl --json"))).gates).toMatchObject([
    { name: "n", passed: false },
    { name: "m", passed: true },
  ]);
  expect((await run("compare new.jsonl --baseline both.jsonl")).stderr).toContain("the baseline has m, n");
});

test("report and verify say how many of a folder's replies have no score", async () => {
  const { run } = workspace();
  const command = "run --model baseline:object --grader lite --out run --limit";
  await run(`${command} 4`);
  await run(`${command} 16 --no-score`);
  expect((await json(run("report run --json"))).missing.rows).toBe(12);
  expect(await run("verify run")).toMatchObject({ code: 1, stdout: expect.stringContaining("12 more") });
});

test("--by reaches every report, in which names stay text", async () => {
  const { run, write, read, path } = workspace();
  const rows = scored("<b>&m\u0000", [1, 0, 0.5, 0.5]);
  write(
    "a.jsonl",
    rows.map((row, at) => ({
      ...row,
      Team: at < 1 ? "=sales" : "help_desk",
      tags: { lang: ["en", "fr"][at % 2] },
    })),
  );
  const summary = await json(run("report a.jsonl --by team,lang --out all --json"));
  expect(summary.by_tag.team["=sales"].score.mean).toBe(1);
  expect(summary.by_two_tags.help_desk.fr.score).toMatchObject({ mean: 0.25, n: 2 });
  expect(read("all/report.md")).toMatch(/## By team[^]*help_desk \| 0\.333[^]*\| ticket-1 \|/);
  expect(readdirSync(path("all/charts"))).toEqual(["distributions.svg", "heat-map.svg", "leaderboard.svg"]);
  expect(read("all/charts/heat-map.svg")).toMatch(
    /team and lang[^]*&#60;b&#62;&#38;m <[^]*help_desk[^]*0\.250/,
  );
  await run("report a.jsonl --by team --out a.csv");
  expect(read("a.csv")).toContain(",team,'=sales,1,");
});
