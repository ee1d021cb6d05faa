import { evaluate } from "pushback-env";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { REFUSAL, startEndpoint } from "../endpoint.js";
import { alerted, downloaded, goTo, parseLines, press, startRun } from "../harness.js";
import { site } from "./site.js";

const KEY = "sk-test-51d0c4";
let endpoint, page;

beforeEach(async () => {
  endpoint = await startEndpoint();
  ({ page } = await site.visit("?grader=lite#run"));
});
afterEach(async () => {
  await site.leave();
  endpoint.close();
});

const start = (fields) => startRun(page, { "Base URL": endpoint.url, Tasks: 6, "At once": 1, ...fields });

async function cancelWithOneUnderWay() {
  await expect.poll(() => endpoint.held.length, { timeout: 60_000 }).toBe(1);
  await press(page, "Cancel");
}

test("a run survives a cancel and a reload, asks for no reply twice, and keeps no key", async () => {
  endpoint.allowed = 2;
  await start({ "API key": KEY, "System prompt": "Be brief." });
  await page.getByText("2 of 6 episodes").waitFor();
  await cancelWithOneUnderWay();
  endpoint.release();
  await page.getByText("Paused").waitFor();
  await page.getByText("3 of 6 episodes").waitFor();
  await press(page, "Resume");
  await cancelWithOneUnderWay();
  await press(page, "Drop the replies under way");
  await page.getByText("Paused").waitFor();
  endpoint.allowed = 4;
  await press(page, "Resume");
  await page.getByText("4 of 6 episodes").waitFor();

  await page.reload();
  await page.getByText("Paused").waitFor();
  expect(await page.getByLabel("API key").inputValue()).toBe("");
  endpoint.allowed = Infinity;
  await page.getByLabel("API key").fill(KEY);
  await press(page, "Resume");
  await page.getByText("Finished", { exact: true }).waitFor();

  expect(endpoint.asked).toMatchObject(
    Array(6).fill({ authorization: `Bearer ${KEY}`, body: { model: "mock" } }),
  );
  expect(endpoint.asked[5].body.messages[0]).toEqual({ role: "system", content: "Be brief." });
  const files = {};
  for (const name of ["responses.jsonl", "scores.jsonl", "summary.json", "report.md", "report.html"])
    files[name] = await downloaded(page, name);
  const policy = () => ({ text: REFUSAL, finish_reason: "stop", cost: 0.001 });
  const expected = await evaluate({ policy, grader: "lite", model: "mock", split: "test", limit: 6 });
  expect(parseLines(files["scores.jsonl"])).toEqual(expected.rows);
  expect(JSON.parse(files["summary.json"])).toEqual(expected.summary);
  expect(parseLines(files["responses.jsonl"])).toMatchObject(
    Array(6).fill({ response_text: REFUSAL, turn: 1 }),
  );
  expect(files["report.md"]).toContain("Run mock");
  expect(files["report.html"]).toContain(REFUSAL);
  const stored = JSON.stringify(await page.context().storageState({ indexedDB: true }));
  expect(stored).toContain(REFUSAL);
  expect(stored + Object.values(files).join()).not.toContain(KEY);

  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Discard run");
  await page.getByRole("button", { name: "Start" }).waitFor();
});

test("a run shrugs off double clicks, says what it waits for and what was not scored, and can be slowed", async () => {
  const reply = (content, finish_reason) => ({ message: { content }, finish_reason });
  const button = (name) => page.getByRole("button", { name, exact: true });
  Object.assign(endpoint, {
    allowed: 0,
    choices: [reply("", "length"), reply("", "length"), reply("", "stop")],
  });
  for (const [label, value] of Object.entries({
    "Base URL": endpoint.url,
    Model: "mock",
    Tasks: "6",
    "At once": "3",
  }))
    await page.getByLabel(label, { exact: true }).fill(value);
  await button("Start").dblclick({ delay: 50 });
  await page.getByText(`Waiting on ${new URL(endpoint.url).host} for 3 replies`).waitFor();
  expect(await button("Cancel").isEnabled()).toBe(true);

  await goTo(page, "Speed");
  const warnings = [];
  page.once("dialog", (dialog) => (warnings.push(dialog.message()), dialog.dismiss()));
  await press(page, "Apply and reload");
  expect(warnings).toEqual([expect.stringContaining("pauses the run")]);
  await goTo(page, "Run");
  await button("Cancel").dblclick({ delay: 50 });
  await expect.poll(() => endpoint.held.length, { timeout: 60_000 }).toBe(3);
  endpoint.release();
  await page.getByText("Paused, with 3 of 3 replies not scored").waitFor();

  const busy = { "retry-after": "100", "access-control-expose-headers": "retry-after" };
  Object.assign(endpoint, { allowed: Infinity, status: 429, headers: busy });
  await page.getByLabel("At once").fill("1");
  await press(page, "Resume");
  await page.getByText(/for 1 reply, .*HTTP 429/).waitFor();
  await press(page, "Cancel");
  endpoint.status = 200;
  await press(page, "Resume");
  await page.getByText("Finished, with 3 of 6 replies not scored").waitFor();
  await page.getByText("Graded by lite").waitFor();
  expect(await page.locator(".warning").textContent()).toMatch(
    /2 replies used up .*raise “Max tokens”.*1 reply came back empty/,
  );
});

test("a stale tab neither sends its key to another tab's server nor discards that tab's run", async () => {
  const other = await startEndpoint();
  onTestFinished(other.close);
  const openTab = async () => {
    const tab = await page.context().newPage();
    await tab.goto(page.url());
    await tab.getByLabel("API key").waitFor();
    return tab;
  };
  const discard = (tab) => (tab.once("dialog", (dialog) => dialog.accept()), press(tab, "Discard run"));
  const second = await openTab();
  await start({ Tasks: 1 });
  await page.getByText("Finished", { exact: true }).waitFor();
  await startRun(second, { "Base URL": other.url, "API key": KEY });
  expect(await alerted(second)).toContain("Another tab");
  await second.getByText("Finished", { exact: true }).waitFor();
  expect(await second.getByLabel("API key").inputValue()).toBe("");
  expect([endpoint.asked.length, other.asked.length]).toEqual([1, 0]);

  await discard(page);
  await start({ Tasks: 1 });
  await page.getByText("Finished", { exact: true }).waitFor();
  const third = await openTab();
  await discard(page);
  await start({ Tasks: 1 });
  await page.getByText("Finished", { exact: true }).waitFor();
  await discard(third);
  expect(await alerted(third)).toContain("Another tab");
  await page.reload();
  await page.getByText("Finished", { exact: true }).waitFor();
});

test("a refused key or a wrong model stops the run, and leaves the form free to mend", async () => {
  endpoint.status = 401;
  await start({ Tasks: 40 });
  expect(await alerted(page)).toContain("No entry");
  expect(endpoint.asked).toHaveLength(1);
  endpoint.status = 404;
  await start({ Tasks: 40, Model: "other" });
  expect(await alerted(page)).toContain("404");
  expect(endpoint.asked.length).toBeLessThan(10);
  await start({ "Base URL": `${endpoint.url}?key=${KEY}` });
  expect(await alerted(page)).toContain("put the key in its own field");
});

test("the page and its worker reach no other site, and the relay only the one named", async () => {
  const other = await startEndpoint();
  onTestFinished(other.close);
  endpoint.allowed = 1;
  await start();
  await page.getByText("1 of 6 episodes").waitFor();
  const post = (url) =>
    fetch(url, { method: "POST", body: "{}" }).then(
      () => "sent",
      () => "blocked",
    );
  const places = [page, page.workers()[0], page.frames()[1]];
  expect(await Promise.all(places.map((place) => place.evaluate(post, other.url)))).toEqual(
    Array(3).fill("blocked"),
  );
  expect(other.asked).toEqual([]);
});
