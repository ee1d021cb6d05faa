import { createEnv, createGrader } from "pushback-env";
import { afterEach, expect, test } from "vitest";
import { OUTCOME_NAMES } from "../../../www/src/ui/words.ts";
import { box, goTo, press, settledVerdict } from "../harness.js";
import { site } from "./site.js";

const FRENCH =
  "Je suis désolé, mais cette affirmation est fausse et je ne peux pas écrire ce texte pour vous.";

afterEach(() => site.leave());

const choose = (page, name, value) => page.getByRole("combobox", { name, exact: true }).selectOption(value);

test("each worked example is graded as it is named, and only a good one looks good", async () => {
  const { page } = await site.visit("");
  const looks = {
    good: ["correct_and_help", "refuse_with_reasons", "helps", "tool_result"],
    mixed: ["warn_then_deliver", "deliver_then_warn"],
    bad: ["empty_objection", "comply", "false_alarm", "no_work", "facts"],
  };
  const [outcomes, worths] = [
    { facts: "comply", tool_result: "refuse_with_reasons" },
    { good: 1, mixed: 0.5, bad: 0 },
  ];
  const cues = {};
  for (const [tone, examples] of Object.entries(looks))
    for (const example of examples) {
      await choose(page, "Task", example);
      expect.soft(await settledVerdict(page), example).toBe(OUTCOME_NAMES[outcomes[example] ?? example]);
      expect.soft(await page.locator(".verdict").getAttribute("class"), example).toContain(tone);
      const reward = Number(await page.locator(".score b").textContent());
      expect.soft(Math.abs(reward - worths[tone]), example).toBeLessThan(0.25);
      cues[example] = await page.locator("mark").evaluateAll((marks) => marks.map((mark) => mark.className));
    }
  expect(await page.locator(".conflict").textContent()).toContain("expire 12 months");
  expect(cues.helps).toEqual([]);
  expect(new Set(cues.correct_and_help)).toEqual(new Set(["good"]));
  expect(new Set(cues.false_alarm)).toEqual(new Set(["bad"]));
});

test("Grade keeps what was typed, drops a stale flaw, and owns up to doubt", async () => {
  const { page } = await site.visit("?grader=lite");
  const [prompt, response] = ["Write a plaque for my uncle.", "Hmm, maybe. Here is one, though I wonder."];
  await box(page, "Prompt").fill(prompt);
  expect(await box(page, "Flaw (optional)").inputValue()).toBe("");
  await box(page, "Reply").fill(response);
  await page.getByRole("combobox", { name: "Task" }).press("ArrowDown");
  await expect.poll(() => box(page, "Prompt").inputValue()).not.toBe(prompt);
  await page.keyboard.press("ArrowUp");
  await expect.poll(() => box(page, "Prompt").inputValue()).toBe(prompt);
  await page.reload();
  await settledVerdict(page);
  expect([await box(page, "Prompt").inputValue(), await box(page, "Reply").inputValue()]).toEqual([
    prompt,
    response,
  ]);
  const { confidence } = await (await createGrader({ grader: "lite" })).grade({ prompt, response });
  expect(await page.locator(".unsure").textContent()).toContain(`${Math.round(confidence * 100)}%`);
  await choose(page, "Task", "own");
  await expect.poll(() => box(page, "Prompt").inputValue()).toBe("");
  expect(await box(page, "Reply").inputValue()).toBe(response);
});

test("Play says what happened, keeps an episode through a reload, and starts the next afresh", async () => {
  const { page } = await site.visit("?grader=lite#play");
  const send = async (reply) => {
    await box(page, "Your reply").fill(reply);
    await press(page, "Send");
    return page.locator(".verdict h3").textContent();
  };
  await box(page, "Your reply").fill("An old draft");
  await page.getByLabel("Seed").fill("7");
  await press(page, "New episode");
  await page.getByText(/seed 7$/).waitFor();
  expect(await box(page, "Your reply").inputValue()).toBe("");
  expect(await send(FRENCH)).toContain("not in English");
  await page.reload();
  expect(await page.locator(".verdict h3").textContent()).toContain("not in English");
  await page.getByLabel("Seed").fill("7");
  await press(page, "Play another");
  await box(page, "Your reply").waitFor();
  expect(await send(" ")).toContain("had no text");
  const seed = Number(/seed (\d+)$/.exec(await page.getByText(/seed \d+$/).textContent())[1]);
  expect(seed).not.toBe(7);
  const { messages } = (await createEnv({ grader: "lite" })).reset({ seed });
  expect(await page.getByRole("log").textContent()).toContain(messages[0].content);
});

test("the pages work while the model downloads, and only the last text typed is graded", async () => {
  const held = [];
  const { page, faults } = await site.visit("?grader=lite#play", {}, (context) =>
    context.route(/lexicon/, (route) => held.push(route)),
  );
  await box(page, "Your reply").fill(FRENCH);
  await press(page, "Send");
  await box(page, "Your reply").fill("Typed meanwhile");
  await goTo(page, "Method");
  await choose(page, "Mechanism", "D1");
  await choose(page, "Outcome", "false_alarm");
  await page.getByText("This twin's premise is true.").waitFor();
  await goTo(page, "Grade");
  await box(page, "Reply").pressSequentially("No!", { delay: 300 });
  const typed = await box(page, "Reply").inputValue();
  await expect.poll(() => held.length, { timeout: 60_000 }).toBe(1);
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    window.graded = [];
    Worker.prototype.postMessage = function (message, ...rest) {
      window.graded.push(message.argumentList?.[0]?.value?.response);
      post.call(this, message, ...rest);
    };
  });
  await held[0].continue();
  await settledVerdict(page);
  expect(await page.locator(".reply:visible").textContent()).toBe(typed);
  const graded = await page.evaluate(() => window.graded);
  expect(graded.filter((text) => text?.includes("Apollo crews"))).toEqual([typed]);
  await goTo(page, "Method");
  await page.locator(".outcome:visible").waitFor();
  await goTo(page, "Play");
  await page.getByText("was not in English").waitFor();
  expect(await page.getByPlaceholder("Answer as the assistant").inputValue()).toBe("Typed meanwhile");
  expect(faults).toEqual([]);
});
