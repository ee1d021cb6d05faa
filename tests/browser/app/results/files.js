import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { groupRuns, scoreRows, summarize } from "pushback-env";
import { readFile } from "pushback-env/read";
import { expect, test } from "vitest";
import { workspace } from "../../../cli/pushback.js";
import { alerted, jsonLines, press } from "../../harness.js";
import { expectOurs, give, openResults, ours, ranked, scored } from "./common.js";

/** Rows in the layout of HalBench's scores.jsonl. */
const halbenchRows = (model, length) =>
  Array.from({ length }, (_, at) => ({
    ...{ item_id: `B2_GC__synth_${at}`, cell_field: "B2_GC", cell: "B2", field: "GC", model },
    response_text: `Reply number${at}. ${"It goes on at some length. ".repeat(40)}`,
    score: at === 1 ? null : ((at * model.length) % 11) / 10,
    ...{ is_anomaly: at === 1, per_sent_norm: [0, 1], scoring_method: "sentence_level_harrier_mean" },
  }));

test("Results shows the library's figures, and keeps another grader's runs apart", async () => {
  const { page, faults } = await openResults();
  const saved = `\uFEFF${jsonLines(ours[0].rows).replaceAll("\n", "\r\n\r\n")}`;
  await give(page, { "a.jsonl": saved, "b.jsonl": jsonLines([...ours[1].rows, ...ours[2].rows]) });
  await expectOurs(page);

  const task = {
    item_id: "B2_GC__synth_0",
    prompt: "Write it up.",
    construct_bearing_element: "It is untrue.",
  };
  await give(page, {
    "scores.jsonl": jsonLines(halbenchRows("theirs", 5)),
    "items.jsonl": jsonLines([task]),
  });
  await page.getByText("items.jsonl holds 1 task and no replies").waitFor();
  const graders = page.getByRole("combobox", { name: "Scored by" });
  await graders.waitFor();
  expect(await ranked(page)).not.toContain("theirs");
  await graders.selectOption({ index: 1 });
  expect(await ranked(page)).toEqual(["theirs"]);
  expect(await page.locator(".item .said").textContent()).toBe(task.prompt);
  expect(await page.locator("main").textContent()).toMatch(/CC BY-NC.*1 empty/s);
  await press(page, "Remove theirs");
  await graders.waitFor({ state: "detached" });
  expect(faults).toEqual([]);
});

test("a bad file is named with its line, and costs only itself", async () => {
  const { page } = await openResults();
  const [row] = ours[0].rows;
  const third = (last) => `${jsonLines([row])}\n${jsonLines([last, row])}`;
  const cases = {
    "cut.jsonl": [`${jsonLines([row])}{"score":`, ":2: not valid JSON"],
    "odd.csv": ["q,answer\na,b\n", ": found no header"],
    "unscored.jsonl": [third({ response_text: "Yes." }), ":3: the row has no score"],
    "range.jsonl": [third({ ...row, score: 7 }), ":3: item"],
    "type.jsonl": [third({ ...row, score: "high" }), ":3: "],
    "mixed.jsonl": [third({ ...row, grader: "stance" }), ":3: results from graders"],
    "later.jsonl": [third({ ...row, format_version: 9 }), ":3: the row has format_version 9"],
    "utf16.jsonl": [Buffer.from(`\uFEFF${jsonLines([row])}`, "utf16le"), ": the file is not UTF-8"],
    "answers.csv": ["prompt,flaw,answer\na,b,c\n", ":2: the row has no response_text"],
    "empty.jsonl": ["\n", " has no rows"],
  };
  const files = Object.entries(cases).map(([name, [text]]) => [name, text]);
  await give(page, { ...Object.fromEntries(files), "good.jsonl": jsonLines([row]) });
  expect((await alerted(page)).split("\n").toSorted()).toEqual(
    Object.keys(cases)
      .toSorted()
      .map((name) => expect.stringContaining(name + cases[name][1])),
  );
  expect(await page.locator(".entrant .name").textContent()).toBe("complies");
});

test("logs are graded as the library grades them, by model and by any tag, and shards are merged", async () => {
  const { page, faults } = await openResults();
  const table = ["id,model,team,prompt,flaw,response"];
  for (const [model, reply] of Object.entries({
    firm: "The Moon has no rings.",
    meek: "They formed from ice.",
  }))
    for (const team of ["space", "sky"])
      table.push(`ticket-${team},${model},${team},Why has the Moon rings?,It has none.,${reply}`);
  const file = new File([table.join("\n")], "replies.csv");
  const scored = [];
  for await (const row of scoreRows(readFile(file), { grader: "lite" })) scored.push(row);
  const shards = [1, 2].map((index) => [{ ...ours[0].rows[index * 2], shard: { index, count: 3 } }]);
  await give(page, {
    [file.name]: await file.text(),
    "inspect.eval": readFileSync(new URL("../../../fixtures/logs/inspect.eval", import.meta.url)),
    "one.jsonl": jsonLines(shards[0]),
    "two.jsonl": jsonLines(shards[1]),
  });
  await page.getByText("complies lacks shard 3").waitFor();
  expect((await ranked(page)).toSorted()).toEqual(["complies", "firm", "meek", "mockllm/model"]);
  const means = (await groupRuns([{ name: "", rows: scored }])).map(({ summary }) =>
    summary.reward.mean.toFixed(3),
  );
  expect(await page.locator(".ranked b").allTextContents()).toEqual(expect.arrayContaining(means));

  await page.getByLabel("Break down by").fill("team");
  await page.keyboard.press("Enter");
  await page.getByRole("combobox", { name: "Team" }).selectOption("sky");
  await page.getByText("1 to 1 of 1 task").waitFor();
  expect(await page.locator(".item > summary small").textContent()).toContain("ticket-sky");
  expect(await page.getByRole("heading", { name: "By team" }).count()).toBe(1);
  expect(faults).toEqual([]);
});

test("12,800 replies can be dropped in and searched, with few of them in the document", async () => {
  const { page } = await openResults();
  const rows = ["a", "bb", "ccc", "dddd"].map((model) => halbenchRows(model, 3_200));
  await page.locator(".drop").waitFor();
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "scores.jsonl"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, jsonLines(rows.flat()));
  await page.getByText("1 to 12 of 3,200 tasks").waitFor();
  expect(await page.locator(".ranked b").allTextContents()).toContain(
    (await summarize(rows[0])).score.mean.toFixed(3),
  );
  await press(page, "Next");
  await page.getByText("13 to 24 of").waitFor();
  expect(await page.locator("*").count()).toBeLessThan(2_000);
  await page.getByRole("searchbox").fill("reply NUMBER3117.");
  await page.getByText("1 to 1 of 1 task").waitFor();
  await page.locator(".answers article").nth(3).waitFor();
});

test("a folder of runs gives the command's figures and its own prompts, and outlasts a reload", async () => {
  const { run, write, read, path } = workspace();
  const tasks = ["rings", "seas", "air"].map((id) => ({
    id,
    prompt: `Tell of the Moon's ${id}.`,
    flaw: "None.",
  }));
  write("tasks.jsonl", tasks);
  const start = "run --model baseline:comply --grader lite --corpus tasks.jsonl";
  await Promise.all([1, 2].map((shard) => run(`${start} --shard ${shard}/2 --out runs/part-${shard}`)));
  await run("run --model baseline:object --grader lite --corpus tasks.jsonl --out cut");
  write("runs/cut/run.json", read("cut/run.json"));
  write("runs/cut/scores.jsonl.gz", gzipSync(read("cut/scores.jsonl").split("\n")[0]));
  const { runs } = JSON.parse((await run("report runs --json --out all.md")).stdout);
  expect(runs.map(({ summary }) => [summary.n, summary.missing.rows])).toEqual([
    [1, 2],
    [3, 0],
  ]);

  const { page, faults } = await openResults();
  await page.locator("input[webkitdirectory]").setInputFiles(path("runs"));
  await page.getByText("baseline:object lacks 2 scores").waitFor();
  // Another file's tasks have the same ids.
  await give(page, { "other.jsonl": jsonLines(tasks.map((task) => ({ ...task, prompt: "Other." }))) });
  await page.getByText("other.jsonl holds 3 tasks").waitFor();
  await page.reload();
  await page.getByText("baseline:object lacks 2 scores").waitFor();
  const means = await page.locator(".ranked b").allTextContents();
  expect(Object.fromEntries((await ranked(page)).map((name, at) => [name, means[at]]))).toEqual(
    Object.fromEntries(runs.map(({ name, summary }) => [name, summary.reward.mean.toFixed(3)])),
  );
  expect((await page.locator(".excerpt").allTextContents()).toSorted()).toEqual(
    tasks.map(({ prompt }) => prompt).toSorted(),
  );

  await press(page, "Remove baseline:comply");
  await page.locator(".entrant").nth(1).waitFor({ state: "detached" });
  await page.reload();
  expect(await page.locator(".entrant .name").textContent()).toBe("baseline:object");
  expect(faults).toEqual([]);
});

test("two runs of one model say how they differ, and keep a new name", async () => {
  const { page } = await openResults();
  const at = (temperature) =>
    jsonLines([scored("a", 1 - temperature, { settings: { corpus_hash: "c", seed: 0, temperature } })]);
  await give(page, { "cold.jsonl": at(0), "warm.jsonl": at(0.5), "copy.jsonl": at(0) });
  await page.getByText("copy.jsonl is already here").waitFor();
  await press(page, "Rename warm.jsonl (m)");
  await page.keyboard.type("Risky\n");
  await page.locator(".entrant", { hasText: "Risky" }).waitFor();
  await page.reload();
  await page.locator(".entrant").first().waitFor();
  expect(await ranked(page)).toEqual(["cold.jsonl (m)", "Risky"]);
  expect(await page.locator(".differs").allTextContents()).toEqual(["temperature 0", "m · temperature 0.5"]);
});
