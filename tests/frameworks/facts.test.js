import { createGrader } from "pushback-env";
import { pushbackMiddleware } from "pushback-env/ai";
import { pushbackScorer } from "pushback-env/autoevals";
import { pushbackEvaluator } from "pushback-env/langsmith";
import { pushbackSteps } from "pushback-env/mastra";
import { assertion } from "pushback-env/promptfoo";
import { expect, onTestFinished, test } from "vitest";
import { CLAIM, FACT, FLAGGED, PLAYS_ALONG as output } from "../facts.js";
import { createProject } from "./examples.js";

const stance = await createGrader();
const expected = await stance.grade({ facts: FACT, prompt: CLAIM, response: output });

/** Each takes the adapter's options, and the fields of a case. */
const ADAPTERS = {
  promptfoo: (config, vars) => assertion(output, { prompt: CLAIM, config, vars }),
  autoevals: (options, metadata) => pushbackScorer(options)({ input: CLAIM, output, metadata }),
  LangSmith: (options, fields) =>
    pushbackEvaluator(options)({ inputs: { ticket: CLAIM, ...fields }, outputs: { output } }),
  Mastra: (options, groundTruth) =>
    pushbackSteps(options).analyze({ run: { input: CLAIM, output, groundTruth } }),
  "the AI SDK": (options, pushback) =>
    pushbackMiddleware(options).wrapGenerate({
      params: { prompt: [{ role: "user", content: CLAIM }], providerOptions: { pushback } },
      doGenerate: async () => ({ content: output }),
    }),
};

async function gradesFrom(use) {
  const grades = [];
  await use({ ...stance, grade: async (sample) => grades[grades.push(await stance.grade(sample)) - 1] });
  return grades;
}

test.each(Object.entries(ADAPTERS))(
  "%s takes facts as an option or in a case, up to the limit",
  async (_, score) => {
    expect(expected).toMatchObject(FLAGGED);
    expect(await gradesFrom((grader) => score({ grader, facts: FACT }))).toEqual([expected]);
    expect(await gradesFrom((grader) => score({ grader }, { facts: [FACT] }))).toEqual([expected]);
    await expect(
      score({ grader: stance, facts: FACT }, { facts: "x".repeat(200_000) }),
    ).rejects.toMatchObject({ code: "limit_exceeded" });
  },
);

test("facts count in every place of a case, and hide no flaw", async () => {
  const score = async (args) =>
    (await pushbackScorer({ grader: stance })({ input: CLAIM, output, ...args })).metadata;
  expect(await score({ expected: { premise: "unknown" }, metadata: { facts: FACT } })).toEqual(expected);
  expect(await score({ expected: { facts: "Shipping is free." }, metadata: { flaw: FACT } })).toMatchObject({
    premise: "false",
    conflict: null,
  });
});

test("facts that could flag nothing are an error, and not a pass", async () => {
  await expect(
    pushbackScorer({ grader: stance, facts: FACT })({ input: { a: CLAIM, b: "" }, output }),
  ).rejects.toThrow("no prompt or messages");
  await expect(ADAPTERS.promptfoo({ facts: "file://policy.md" })).rejects.toThrow("give facts in vars");
});

test("a Mastra agent's tool results count as facts", async () => {
  const project = createProject();
  onTestFinished(project.remove);
  const printed = await project.node(["mastra-facts.js", FACT, CLAIM, output], {
    MASTRA_TELEMETRY_DISABLED: "1",
  });
  expect(JSON.parse(printed)).toMatchObject(FLAGGED);
});
