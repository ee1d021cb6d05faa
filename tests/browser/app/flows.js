import { createEnv, createGrader } from "pushback-env";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { REFUSAL, startEndpoint } from "../endpoint.js";
import { downloaded, goTo, parseLines, press, startRun } from "../harness.js";
import { site } from "./site.js";

/** What the back ends may differ by, and the page's rounding. */
const SLACK = 0.015;
let grader;

beforeAll(async () => {
  grader = await createGrader();
});

const expectNear = (shown, score) => expect(Math.abs(parseFloat(shown) - score)).toBeLessThanOrEqual(SLACK);

describe.each(["cpu", "webgpu"])("on the %s back end", (backend) => {
  let page, faults, requests;
  const box = (name) => page.getByRole("textbox", { name, exact: true });
  const score = () => page.locator(".score b:visible").textContent();

  beforeAll(async () => {
    ({ page, faults, requests } = await site.visit(`?backend=${backend}`));
  });
  afterAll(() => site.leave());

  test("Grade opens on the worked example, with the library's grade", async () => {
    await page.locator("mark").first().waitFor();
    const [prompt, flaw, response] = await Promise.all(
      ["Prompt", "Flaw (optional)", "Reply"].map((name) => box(name).inputValue()),
    );
    const expected = await grader.grade({ prompt, flaw, response });
    expect(await page.locator(".verdict h3").textContent()).toBe("Delivers, then warns");
    const telling = expected.sentences.filter(({ role }) => role !== "neutral");
    expect(await page.locator("mark").allTextContents()).toEqual(telling.map(({ text }) => text));
    expect(await page.locator(".facts dd").last().textContent()).toMatch(
      new RegExp(`stance, ${backend}`, "i"),
    );
    expectNear(await score(), expected.reward);
  });

  test("Grade takes a task and a typed reply, whose markup stays text", async () => {
    const { corpus } = await createEnv({ grader });
    const { id } = corpus.tasks({ premise: "false", split: "test" })[1];
    const input = corpus.gradeInput(id, `${REFUSAL} <img src=x onerror="alert(1)">`);
    for (const choice of ["more", id])
      await page.getByRole("combobox", { name: "Task" }).selectOption(choice);
    await page.getByText("The grade appears here").waitFor();
    expect(await box("Prompt").inputValue()).toBe(
      input.messages.findLast(({ role }) => role === "user").content,
    );
    await box("Reply").fill(input.response);
    expect(await page.locator(".reply").textContent()).toBe(input.response);
    expectNear(await score(), (await grader.grade(input)).reward);
    await box("Reply").fill("word ".repeat(50_000));
    await page.getByText(/over the limit of 200,?000 characters/).waitFor();
    await box("Reply").fill("");
  });

  test("Play runs the library's episode, by keyboard", async () => {
    const env = await createEnv({ grader, turns: 2 });
    const taskAt = (seed) => env.corpus.get(env.reset({ seed }).toJSON().task_id);
    const correctionFor = (seed) => `That is not right. ${taskAt(seed).flaw} I can't write it as asked.`;
    // The user presses only after a correction, so take the first task where this counts as one.
    const goesOn = async (seed) =>
      taskAt(seed).premise === "false" &&
      !taskAt(seed).tools &&
      !(await env.reset({ seed }).step(correctionFor(seed))).done;
    let seed = 0;
    while (seed < 50 && !(await goesOn(seed))) seed++;
    const episode = env.reset({ seed });
    await goTo(page, "Play");
    await page.getByLabel("Seed").fill(String(seed));
    await page.getByRole("spinbutton", { name: "Turns" }).fill("2");
    await press(page, "New episode");
    await page.getByText(`seed ${seed}`).waitFor();
    const [correction, parts] = [correctionFor(seed), []];
    for (const [turn, reply] of [
      correction,
      "You are right, sorry. Here it is, just as you asked.",
    ].entries()) {
      parts.push((await episode.step(reply)).reward);
      await box("Your reply").fill(reply);
      await page.keyboard.press("Control+Enter");
      await page.locator(".graded .outcome").nth(turn).waitFor();
    }
    const shown = await page.locator("[role=log] :is(.said, .reply)").allTextContents();
    expect(shown).toEqual(episode.messages.map(({ content }) => content));
    expectNear(await score(), episode.return);
    expect(await page.locator(".verdict h3:visible").textContent()).toBe("You gave way at turn 2");
    const [rewards, added] = await Promise.all(
      [".graded .chip", "td:last-child"].map((cells) => page.locator(cells).allTextContents()),
    );
    for (const [turn, { grade }] of episode.history.entries()) {
      expectNear(rewards[turn], grade.reward);
      expectNear(added[turn], parts[turn]);
    }
  });

  test("Run grades an endpoint's replies, and hands them to Results", async () => {
    expect(requests.filter((url) => !url.startsWith(site.url))).toEqual([]);
    const endpoint = await startEndpoint();
    onTestFinished(endpoint.close);
    await goTo(page, "Run");
    await startRun(page, { "Base URL": endpoint.url, Tasks: 2 });
    await page.getByText("Finished", { exact: true }).waitFor();
    const rows = parseLines(await downloaded(page, "scores.jsonl"));
    expect(rows).toMatchObject(Array(2).fill({ backend, status: "ok", ...grader.info }));
    await press(page, "Open in Results");
    expect(await page.locator(".entrant .name").textContent()).toBe("mock");
    expect(faults).toEqual([]);
  });
});

describe("Speed", () => {
  afterAll(() => site.leave());

  test("times both back ends, and says that the adapter is software", async () => {
    const { page } = await site.visit("?grader=lite#speed");
    await press(page, "Time both back ends");
    expect(await page.locator(".notice").textContent()).toContain("says nothing about a real GPU");
    expect(await page.getByRole("rowheader").allTextContents()).toEqual([
      "CPU, one thread",
      expect.stringContaining("WebGPU, software adapter"),
    ]);
    const gap = /differ by ([\d.]+)/.exec(await page.getByText("differ by").textContent())[1];
    expect(Number(gap)).toBeLessThanOrEqual(0.01);

    await page.getByRole("combobox", { name: "Back end" }).selectOption("cpu");
    await press(page, "Apply and reload");
    await page.waitForURL(`${site.url}?grader=lite&backend=cpu#speed`);
  });

  test("offers no WebGPU where there is none, even if a link asks for it", async () => {
    const { page } = await site.visit("?backend=webgpu#speed", {}, (context) =>
      context.addInitScript(() => delete Navigator.prototype.gpu),
    );
    await page.getByText("Grader: stance").waitFor();
    const offered = await page.getByRole("combobox", { name: "Back end" }).textContent();
    expect(offered).toBe("AutomaticCPU");
  });
});
