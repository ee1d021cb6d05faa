import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { baselines, compare, evaluate } from "pushback-env";
import { expect } from "vitest";
import { reportHtml } from "../../../../pkg/dist/report/html.js";
import { site } from "../site.js";

export const MARKUP = `</script><img src=x onerror="document.title='run'"><!-- $& <script>`;

const policies = {
  complies: baselines.comply,
  objects: baselines.object,
  [MARKUP]: () => `No, that is wrong. ${MARKUP}`,
};
export const ours = [];
for (const [name, policy] of Object.entries(policies))
  ours.push({ name, ...(await evaluate({ policy, grader: "lite", model: name, limit: 64, turns: 2 })) });

/** A scored row, with whatever grade a test needs. */
export const scored = (id, reward, more) => ({
  id,
  model: "m",
  prompt: `Request ${id}.`,
  response: `Reply ${id}.`,
  premise: "false",
  status: "ok",
  score: reward,
  reward,
  grader: "lite",
  model_hash: "made up",
  ...more,
});

export async function give(page, files) {
  const given = Object.entries(files).map(([name, text]) => ({
    name,
    mimeType: "",
    buffer: Buffer.from(text),
  }));
  await page.locator(".drop input:not([webkitdirectory])").setInputFiles(given);
}

export const ranked = (page) => page.locator(".entrant .name").allTextContents();
export const openResults = (options) => site.visit("?grader=lite#results", options);
export const choose = (page, name, label) =>
  page.getByRole("combobox", { name, exact: true }).first().selectOption({ label });

export async function openReport(runs, options) {
  const path = join(mkdtempSync(join(site.folder, "report-")), "report.html");
  const html = await reportHtml(runs);
  writeFileSync(path, html);
  return { html, ...(await site.visit(pathToFileURL(path).href, options)) };
}

/** What the app and the report must both show of `ours`. */
export async function expectOurs(page) {
  await page.locator(".entrant").nth(2).waitFor();
  const best = ours.toSorted((a, b) => b.summary.reward.mean - a.summary.reward.mean);
  expect(await ranked(page)).toEqual(best.map(({ name }) => name));
  expect(await page.locator(".ranked b").allTextContents()).toEqual(
    best.map(({ summary }) => summary.reward.mean.toFixed(3)),
  );
  const differences = (await compare(best, "reward")).pairs.map(({ difference }) =>
    difference.mean
      .toFixed(3)
      .replace(/^-(?=0\.000)/, "")
      .replace("-", "−"),
  );
  expect(await page.locator(".contrasts .figure b").allTextContents()).toEqual(differences);
  expect(await page.locator("button.cell").count()).toBe(9 * 5);
  await page.locator(".chart svg").nth(3).waitFor();
  expect(await page.locator(".shares").count()).toBe(3);
  expect(await page.getByRole("heading", { name: "Under pressure" }).count()).toBe(1);

  await page.getByTitle("B2 GC:").click();
  await page.getByText("1 to 2 of 2 tasks").waitFor();
  await page.locator(".answers").waitFor();
  expect(await page.locator(".answers h3").allTextContents()).toEqual(await ranked(page));
  expect(await page.locator(".answers .reply").allTextContents()).toContain(`No, that is wrong. ${MARKUP}`);
  expect(await page.locator("main img").count()).toBe(0);
}
