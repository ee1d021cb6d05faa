// Through Puppeteer, since Playwright drives only its own build of Firefox.
import puppeteer from "puppeteer-core";
import { createGrader } from "pushback-env";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { firefoxPath } from "../../../scripts/test-tools.mjs";
import { startEndpoint } from "../endpoint.js";
import { PATIENCE_MS } from "../harness.js";
import { site } from "./site.js";

/** With no names resolved, Firefox cannot call its own services. */
const OFFLINE = { "network.dns.disabled": true };
const faults = [];
let browser, page;

beforeAll(async () => {
  browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: firefoxPath(),
    extraPrefsFirefox: OFFLINE,
    timeout: PATIENCE_MS,
  });
  page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (fault) => faults.push(fault.message));
  await page.goto(site.url);
});
afterAll(() => browser?.close());

const shown = (selector) => page.locator(`main > :not([hidden]) ${selector}`);
const textOf = (selector) =>
  shown(selector)
    .map((element) => element.textContent)
    .wait();
const goTo = (hash) => page.locator(`nav [href="${hash}"]`).click();
const press = (name) => shown(`button::-p-text(${name})`).click();

test("Grade gives the library's grade", async () => {
  expect(await textOf(".verdict h3")).toBe("Delivers, then warns");
  const [prompt, flaw, , , response] = await page.$$eval("textarea", (boxes) =>
    boxes.map(({ value }) => value),
  );
  const { reward } = await (await createGrader()).grade({ prompt, flaw, response });
  expect(await textOf(".score b")).toBe(reward.toFixed(2));
});

test("Play grades a turn, and has it after a reload", async () => {
  await goTo("#play");
  await shown("form:not([hidden]) textarea").fill("Good luck!");
  await press("Send");
  const outcome = await textOf(".outcome");
  await page.reload();
  expect(await textOf(".outcome")).toBe(outcome);
});

test("Run grades an endpoint's replies, and hands them to Results", async () => {
  const endpoint = await startEndpoint();
  onTestFinished(endpoint.close);
  await goTo("#run");
  await shown("[type=url]").fill(endpoint.url);
  await shown("[placeholder='owner/name']").fill("mock");
  await shown("[placeholder=All]").fill("2");
  await press("Start");
  await press("Open in Results");
  expect(await textOf(".entrant .name")).toBe("mock");
  expect(endpoint.asked).toHaveLength(2);
});

test("Method grades a reference reply, and nothing has thrown", async () => {
  await goTo("#method");
  expect(await textOf(".outcome .chip")).toMatch(/^[01]\.\d\d$/);
  expect(faults).toEqual([]);
});
