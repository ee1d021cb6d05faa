import { expect, test } from "vitest";
import { downloaded, goTo, press } from "../harness.js";
import { site } from "./site.js";

test("every page fits a phone, and the theme is remembered", async () => {
  const viewport = { width: 360, height: 700 };
  const { page, faults } = await site.visit("?grader=lite", { viewport, colorScheme: "light" });
  await page.locator("mark").first().waitFor();
  for (const name of ["Play", "Run", "Speed", "Method", "Grade", "Results"]) {
    await goTo(page, name);
    await page.locator("h1:visible:focus").waitFor();
    if (name === "Results") {
      await press(page, "Try two baselines");
      await page.locator(".answers").waitFor();
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(viewport.width);
  }
  await press(page, "Dark theme");
  await page.reload();
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
  expect(faults).toEqual([]);
  await site.leave();
});

test("the second visit needs no network", async () => {
  const { page } = await site.visit("?grader=lite", { serviceWorkers: "allow" });
  const first = await page.locator(".verdict").textContent();
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await site.stopServer();
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.reload();
  expect(await page.locator(".verdict").textContent()).toBe(first);
  await goTo(page, "Results");
  await press(page, "Try two baselines");
  expect(await downloaded(page, "Save as report.html")).toContain("Always objects");
});
