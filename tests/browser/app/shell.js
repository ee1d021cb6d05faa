import { expect, test } from "vitest";
import { box, downloaded, goTo, press, settledVerdict } from "../harness.js";
import { site } from "./site.js";

test("every page fits a phone, with large text too, and the theme is remembered", async () => {
  const viewport = { width: 320, height: 568 };
  const { page, faults } = await site.visit("?grader=lite", { viewport, colorScheme: "light" });
  await settledVerdict(page);
  for (const typing of [false, true]) {
    if (typing) await box(page, "Reply").scrollIntoViewIfNeeded();
    const { y, height } = await page.locator(".score").boundingBox();
    expect([y >= 0, y + height <= viewport.height]).toEqual([true, true]);
  }
  for (const name of ["Play", "Run", "Speed", "Method", "Grade", "Results"]) {
    await goTo(page, name);
    await page.locator("h1:visible:focus").waitFor();
    if (name === "Results") {
      await press(page, "Three runs");
      await page.locator(".answers").waitFor();
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(viewport.width);
  }
  await page.addStyleTag({ content: ":root { font-size: 200% }" });
  for (const name of ["Grade", "Play", "Run", "Speed", "Method"]) {
    await goTo(page, name);
    await page.locator("h1:visible:focus").waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(viewport.width);
  }
  await press(page, "Dark theme");
  await page.reload();
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
  expect(faults).toEqual([]);
  await site.leave();
});

test("the second visit needs no network, and keeps the grader at the plain address", async () => {
  const { page } = await site.visit("?grader=lite", { serviceWorkers: "allow" });
  const first = await settledVerdict(page);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  const kept = await page.evaluate(async () => {
    const requests = await Promise.all(
      (await caches.keys()).map(async (name) => (await caches.open(name)).keys()),
    );
    return requests.flat().map(({ url }) => url);
  });
  expect(kept.filter((url) => /encoder|lexicon/.test(url))).toEqual([expect.stringContaining("lexicon")]);
  await site.stopServer();
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.goto(site.url);
  expect(await settledVerdict(page)).toBe(first);
  await goTo(page, "Play");
  await box(page, "Your reply").waitFor();
  await goTo(page, "Results");
  await press(page, "Three runs");
  expect(await downloaded(page, "Save as report.html")).toContain("sample: careful");
});
