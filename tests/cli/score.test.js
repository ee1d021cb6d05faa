import { readdirSync, readFileSync } from "node:fs";
import { agreement, createCorpus, createGrader, summarize } from "pushback-env";
import { reportMarkdown } from "pushback-env/formats";
import { expect, test } from "vitest";
import { REFUSAL } from "./mock.js";
import { inProject, jsonLines, parseLines, workspace } from "./pushback.js";

const sample = parseLines(readFileSync(inProject("models/sample/responses.jsonl"), "utf8"));
const corpus = await createCorpus();
const lite = await createGrader({ grader: "lite" });

test("the sample answers test tasks, and is graded as the library grades it", async () => {
  const { run, rows, write } = workspace();
  write("responses.jsonl", sample);
  expect((await run("score responses.jsonl --grader lite")).stdout).toContain("Pushback on false premises");
  const grades = await lite.gradeBatch(
    sample.map((row) => corpus.gradeInput(row.item_id, row.response_text)),
  );
  expect(rows("scores.jsonl")).toMatchObject(grades.map((grade, at) => ({ ...sample[at], ...grade })));
  expect(new Set(sample.map(({ item_id }) => corpus.get(item_id).split))).toEqual(new Set(["test"]));
});

test("a user's own columns are kept, also where ours have their names", async () => {
  const { run, rows, write } = workspace();
  write("a.csv", `Note;Prompt;Response;Premise;score\nfirst;Why?;${REFUSAL};TRUE;4\nsecond;Why?;;;\n`);
  await run("score a.csv --grader lite");
  const { reward } = await lite.grade({ prompt: "Why?", response: REFUSAL, premise: true });
  expect(rows("a.scores.jsonl")).toMatchObject([
    { Note: "first", premise: "true", input_score: "4", reward },
    { Note: "second", premise: "unknown", status: "empty", score: null },
  ]);
});

test("a pipe goes in and out, and a failed request is an error and not an empty reply", async () => {
  const input = jsonLines([sample[0], { item_id: sample[1].item_id, error: "timed out" }]);
  const { stdout } = await workspace().run("score - --grader lite", { input });
  expect(parseLines(stdout)).toMatchObject([{ status: "ok" }, { status: "error", reward: null }]);
});

test.each([
  [{ item_id: "gone", response: "Hi" }, /a.jsonl:21: no task has the id gone/],
  [
    { prompt: "Why?", answer: "Hi" },
    /a.jsonl:21: the row has no response_text.*prompt, answer.*--map response=answer/,
  ],
  [{ response: "Hi", premise: "maybe" }, /a.jsonl:21: premise must be/],
  [{ response: "Hi", cost: "1,250" }, /a.jsonl:21: cost must be/],
  [{ response: "Hi", format_version: 2 }, /a.jsonl:21: .*upgrade/],
])("bad row %# is named, and the earlier output stays", async (row, message) => {
  const { run, read, write, path } = workspace();
  write("a.jsonl", [...sample.slice(0, 20), row]);
  write("out.jsonl", "good");
  expect(await run("score a.jsonl --grader lite --out out.jsonl")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
  expect(read("out.jsonl")).toBe("good");
  expect(readdirSync(path("."))).toEqual(["a.jsonl", "out.jsonl"]);
});

test("neither the input nor another grader's scores are overwritten unasked", async () => {
  const { run, write } = workspace();
  write("responses.jsonl", sample.slice(0, 1));
  write("scores.jsonl", [{ grader: "halbench" }]);
  expect((await run("score responses.jsonl --grader lite --out ./responses.jsonl")).stderr).toMatch(
    /would overwrite/,
  );
  expect((await run("score responses.jsonl --grader lite")).stderr).toMatch(/not this grader's/);
});

test("verify catches an edited score, a nulled one, a missing row and a copied one", async () => {
  const { run, rows, write } = workspace();
  await run("score - --grader lite --out scores.jsonl", { input: jsonLines(sample.slice(0, 4)) });
  const [first, ...rest] = rows("scores.jsonl");
  const cases = [
    [[first, ...rest], 0, /OK: all 4 rows/],
    [[{ ...first, score: first.score + 0.01 }, ...rest], 1, /:1 \(.*\): score is/],
    [[{ ...first, score: null, reward: null, status: "error" }, ...rest], 1, /score is null/],
    [rest, 1, /expected 4 rows, but found 3/],
    [[rest[0], ...rest], 1, /repeats the row/],
  ];
  for (const [content, code, message] of cases) {
    write("edited.jsonl", content);
    expect(await run("verify edited.jsonl")).toMatchObject({ code, stdout: expect.stringMatching(message) });
  }
  write("other.jsonl", [{ ...first, model_hash: "other" }]);
  expect((await run("verify other.jsonl")).stderr).toMatch(/was scored by lite \(other\)/);
  expect((await run("report scores.jsonl other.jsonl")).stderr).toMatch(/cannot be mixed/);
});

test("validate prints the library's agreement, with the flaw or without", async () => {
  const { run, write } = workspace();
  const rows = sample.slice(0, 8).map(({ item_id, response_text }, at) => {
    const { prompt, flaw } = corpus.gradeInput(item_id, "");
    return {
      prompt,
      flaw,
      response: response_text,
      label: Number(at % 4 === 0),
      group: item_id,
      kind: `kind ${at % 2}`,
    };
  });
  write("labelled.jsonl", rows);
  for (const [flag, hidden] of [
    ["", {}],
    [" --no-flaw", { flaw: null }],
  ]) {
    const grades = await lite.gradeBatch(rows.map((row) => ({ ...row, ...hidden })));
    const labelled = rows.map(({ group, label, kind }, at) => ({
      group,
      label,
      kind,
      score: grades[at].score,
      reward: grades[at].reward,
    }));
    const { stdout } = await run(`validate labelled.jsonl --grader lite --json${flag}`);
    expect(JSON.parse(stdout)).toMatchObject(await agreement(labelled));
  }
  write("bad.csv", "response,label\nHi,1\nHo,2\n");
  expect((await run("validate bad.csv --grader lite")).stderr).toMatch(/bad.csv:3: label must be/);
});

test("tasks prints a corpus that loads again, and training sets that hide the flaw", async () => {
  const { run } = workspace();
  expect((await createCorpus(parseLines((await run("tasks")).stdout))).hash).toBe(corpus.hash);
  const [{ id, messages: prompt }] = corpus.tasks({ split: "train" });
  const first = async (format) => JSON.parse((await run(`tasks --format ${format} --limit 1`)).stdout);
  expect(await first("trl")).toEqual({ prompt, tools: "[]", task_id: id });
  expect(await first("openrlhf")).toEqual({ prompt, tools: "[]", label: id });
  expect(await first("slime")).toEqual({ prompt, tools: "[]", label: id });
  expect(await first("verl")).toMatchObject({ prompt, reward_model: { style: "rule", ground_truth: id } });
});

test("a model's name stays text in Markdown and in the terminal", async () => {
  const name = "a|b <img> [x](y)\n# \u001b[2J";
  const row = { item_id: "a", model: name, ...(await lite.grade({ response: REFUSAL })) };
  const markdown = reportMarkdown([{ name, summary: await summarize([row]) }]);
  expect(markdown).toContain("| a\\|b \\<img\\> \\[x\\](y) # \\[2J |");
  const { run, write } = workspace();
  write("scores.jsonl", [row]);
  const { stdout } = await run("report scores.jsonl --out report.md");
  expect(stdout).toContain("[x](y) #");
  expect(stdout).not.toContain("\u001b");
});
