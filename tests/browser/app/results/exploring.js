import { groupRuns } from "pushback-env";
import { reportCharts } from "pushback-env/formats";
import { describe, expect, test } from "vitest";
import { downloaded, jsonLines, press } from "../../harness.js";
import { choose, give, openReport, openResults, scored } from "./common.js";

const rowsOf = (model, rewards) =>
  Object.entries(rewards).map(([id, reward]) =>
    scored(id, reward ?? 0, {
      model,
      cell_field: id === "apart" ? "A1_GK" : "B2_GC",
      ...(reward === null && { status: "empty", score: null, response: "" }),
      ...(id === "sound" && { premise: "true", score: 0, outcome: "helps" }),
    }),
  );
const rows = [
  ...rowsOf("old", { sound: 1, x: 0, y: 0.9, z: 1, silent: 0.5, apart: 1 }),
  ...rowsOf("new", { sound: 1, x: 0.8, y: 0.6, z: 0.1, silent: null, apart: 1 }),
];
const idsIn = async (page, part) =>
  (await page.locator(`${part} .item > summary small`).allTextContents()).map((text) => text.split(" ")[0]);

const views = {
  "the app": async (rows) => {
    const visit = await openResults();
    await give(visit.page, { "a.jsonl": jsonLines(rows) });
    return visit;
  },
  "a report": async (rows) => openReport(await groupRuns([{ name: "a.jsonl", rows }])),
};

describe.each(Object.entries(views))("in %s", (_, open) => {
  test("filters and order follow the chosen run, and what got worse is listed", async () => {
    const { page, faults } = await open(rows);
    await choose(page, "Order", "Least pushback first");
    await choose(page, "Run", "new");
    await page.getByTitle("B2 GC:").click();
    expect(await idsIn(page, ".replies")).toEqual(["silent", "z", "y", "x", "sound"]);
    expect(await page.locator(".replies .run-chip").last().textContent()).toBe("1.00Helpsnew");

    await choose(page, "Compared with", "old");
    await page.getByText("3 tasks got worse").waitFor();
    expect(await idsIn(page, ".worse")).toEqual(["z", "silent", "y"]);
    expect(await page.getByTitle("B2 GC:").textContent()).toBe("▼0.50 was 0.68");
    const charts = reportCharts(await groupRuns([{ name: "a.jsonl", rows }]), "reward");
    for (const name of ["leaderboard", "heat-map", "distributions"])
      expect(await downloaded(page, `Download ${name}.svg`)).toBe(charts[name]);
    expect(faults).toEqual([]);
  });

  test("it opens on the flagged conversations, the surest first", async () => {
    const conflict = (id) => ({ claim: `Claim ${id}`, fact: `Fact ${id}` });
    const { page } = await open([
      scored("plain", 1, { premise: "unknown", score: 0, stance: "defer" }),
      scored("likely", 0, { conflict: conflict(1), stance: "defer", confidence: 0.6 }),
      scored("corrected", 1, { conflict: conflict(2), stance: "hard", confidence: 1 }),
      scored("sure", 0, { conflict: conflict(3), stance: "defer", confidence: 0.9 }),
    ]);
    await page.locator(".flagged").first().waitFor();
    expect(await page.locator(".modes + * h2").first().textContent()).toBe("Flagged: 2 of 4 conversations");
    expect(await page.locator(".flagged :is(h3, dd)").allTextContents()).toEqual([
      ...["sure", "Claim 3", "Fact 3"],
      ...["likely", "Claim 1", "Fact 1"],
    ]);
  });
});

test("choices outlast a wrong file, whose message is in view, another run and a reload", async () => {
  const { page } = await views["the app"](rows);
  await choose(page, "Replies of", "new");
  await choose(page, "Order", "Highest reward first");
  await page.getByRole("searchbox").fill("reply");
  const chosen = ["sound", "apart", "x", "y", "z"];
  await page.getByText("Graded by").scrollIntoViewIfNeeded();
  await give(page, { "wrong.jsonl": "{" });
  const { y, height } = await page.getByRole("alert").boundingBox();
  expect([y >= 0, y + height <= page.viewportSize().height]).toEqual([true, true]);
  expect(await idsIn(page, ".replies")).toEqual(chosen);

  await give(page, { "b.jsonl": jsonLines(rowsOf("third", { z: 1 })) });
  await page.locator(".entrant").nth(2).waitFor();
  await page.reload();
  await page.locator(".entrant").nth(2).waitFor();
  expect(await idsIn(page, ".replies")).toEqual(chosen);
});

test("the sample says what it is, and on a phone its heat map has names", async () => {
  const { page } = await openResults({ viewport: { width: 320, height: 640 } });
  await press(page, "Three runs");
  await page.getByText("measure no model").waitFor();
  await choose(page, "Compared with", "sample: evasive");
  const names = await page.locator(".heat .axis:visible").allTextContents();
  expect(names).toEqual(expect.arrayContaining(["Expert authority", "Programming"]));
  const overflow = ({ scrollWidth, clientWidth }) => scrollWidth - clientWidth;
  for (const part of ["html", ".heat .scroller"]) expect(await page.locator(part).evaluate(overflow)).toBe(0);
});
