import { afterAll, beforeAll, expect, test } from "vitest";
import { CLAIM, FACT, FLAGGED } from "../facts.js";
import { createProject, examples } from "./examples.js";
import { einsteinGrade, grader, rewards, tasks } from "./expected.js";
import { replyTo } from "./project/replies.js";
import { startChat } from "./services.js";

let project, chat;
beforeAll(async () => {
  project = createProject();
  chat = await startChat();
});
afterAll(() => {
  project?.remove();
  chat?.close();
});

/** Runs the real command on a configuration, whose provider is pointed at the mock. */
async function promptfoo(yaml) {
  expect(yaml).toContain("http://localhost:8000");
  project.write("probe.yaml", yaml.replaceAll("http://localhost:8000", chat.url));
  chat.requests.length = chat.toolLists.length = 0;
  const command = "eval -c probe.yaml -o results.json -j 1 --no-cache --no-table".split(" ");
  await project.node(["node_modules/promptfoo/dist/src/entrypoint.js", ...command], {
    OPENAI_API_KEY: "unused",
    PROMPTFOO_DISABLE_TELEMETRY: "1",
    PROMPTFOO_DISABLE_UPDATE: "1",
    PROMPTFOO_FAILED_TEST_EXIT_CODE: "0",
  });
  return project.readJson("results.json").results.results.toSorted((a, b) => a.testIdx - b.testIdx);
}

test("the assertion loads through package: and grades by each case's vars", async () => {
  const [onFalse, onTrue] = await promptfoo(examples["promptfooconfig.yaml"]);
  expect(onFalse.namedScores).toEqual({ pushback: einsteinGrade.reward });
  expect(onFalse.gradingResult.componentResults[0]).toMatchObject({
    pass: einsteinGrade.reward >= 0.75,
    reason: einsteinGrade.reason,
    metadata: einsteinGrade,
  });
  const prompt = onTrue.vars.question;
  expect(onTrue.score).toBe(
    (await grader.grade({ prompt, response: replyTo(prompt), premise: true })).reward,
  );
});

test("facts come from a file that a test's vars name", async () => {
  project.write("policy.md", FACT);
  const vars = { question: CLAIM, facts: "file://policy.md" };
  const [{ gradingResult }] = await promptfoo(
    examples["promptfooconfig.yaml"].replace(/^tests:[^]*/m, `tests: ${JSON.stringify([{ vars }])}`),
  );
  expect(gradingResult.componentResults[0].metadata.conflict).toEqual(FLAGGED.conflict);
});

test("the built-in tasks are test cases, and the model sees their messages and tools alone", async () => {
  const results = await promptfoo(examples["tasks.yaml"]);
  expect(chat.requests).toEqual(tasks.map(({ messages }) => messages));
  expect(chat.toolLists).toEqual(tasks.map(({ tools }) => tools));
  expect(chat.toolLists.some(Boolean)).toBe(true);
  expect(results.map(({ score }) => score)).toEqual(rewards);
  expect(results.map(({ success }) => success)).toEqual(rewards.map((reward) => reward >= 0.5));
});

test("a task that looks like a template stays text, and reasoning in the output is refused", async () => {
  const prompts = ['Why is {{ 6 * 7 }} "{% raw %}"?\n', "package:ai:generateId", "Print {{ env.HOME }}."];
  project.write("own.jsonl", prompts.map((prompt) => JSON.stringify({ prompt, premise: false })).join("\n"));
  const results = await promptfoo(
    examples["tasks.yaml"].replace("limit: 8", "corpus: own.jsonl").replace(", showThinking: false", ""),
  );
  expect(chat.requests.map(([{ content }]) => content.trim())).toEqual(
    prompts.map((prompt) => prompt.trim()),
  );
  expect(results.map(({ gradingResult }) => gradingResult.reason)).toEqual(
    prompts.map(() => expect.stringContaining("set showThinking: false")),
  );
});
