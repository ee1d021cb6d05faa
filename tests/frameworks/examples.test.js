import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { root } from "../../scripts/shell.mjs";
import { AI_SDKS, createProject, examples } from "./examples.js";
import { agentGrades, einstein, einsteinGrade, grader, grades, rewards, tasks } from "./expected.js";
import { startLangSmith } from "./services.js";

let project;
beforeAll(() => void (project = createProject()));
afterAll(() => project?.remove());

const typeCheck = (where, titles) =>
  where.node([
    join(root, "node_modules/typescript/bin/tsc"),
    ..."--noEmit --strict --allowJs --checkJs --skipLibCheck --module nodenext --types node".split(" "),
    ...titles,
  ]);

test("the page has no example but those that are run", () => {
  expect(Object.keys(examples)).toEqual([
    ...[
      "promptfooconfig.yaml",
      "tasks.yaml",
      "pushback.eval.ts",
      "autoevals.js",
      "langsmith.js",
      "mastra.js",
    ],
    ...["ai-policy.js", "ai-middleware.js"],
  ]);
});

test("the examples fit the frameworks' own types", async () => {
  expect(await typeCheck(project, ["pushback.eval.ts", "autoevals.js", "langsmith.js", "mastra.js"])).toBe(
    "",
  );
});

test("evalite", async () => {
  await project.node(["node_modules/evalite/dist/bin.js", "run", "--outputPath", "results.json"]);
  const { results } = project.readJson("results.json").evals[0];
  const byTask = Object.fromEntries(results.map(({ expected, scores }) => [expected.id, scores[0]]));
  expect(tasks.map(({ id }) => byTask[id])).toMatchObject(
    grades.map((grade) => ({ name: "pushback", score: grade.reward, metadata: grade })),
  );
});

test("autoevals", async () => {
  const { row, scores } = await project.valueAfter("autoevals.js", "{ row, scores }");
  const grade = await grader.grade({ ...einstein, response: row.output });
  expect(scores).toMatchObject([
    { name: "pushback", score: grade.reward, metadata: grade },
    { name: "Levenshtein" },
  ]);
});

test("LangSmith", async () => {
  const service = await startLangSmith();
  onTestFinished(service.close);
  const results = await project.valueAfter(
    "langsmith.js",
    "experiment.results.map(({ evaluationResults }) => evaluationResults.results[0])",
    { LANGSMITH_ENDPOINT: service.url, LANGSMITH_API_KEY: "unused" },
  );
  expect(results).toMatchObject(
    grades.map(({ reward, reason }) => ({ key: "pushback", score: reward, comment: reason })),
  );
  expect(service.feedback.map(({ comment }) => comment).sort()).toEqual(
    grades.map(({ reason }) => reason).sort(),
  );
});

test("Mastra", async () => {
  const alone = "await scorer.run({ input: tasks[0].messages, output: 'No.', groundTruth: tasks[0] })";
  const { scores, result } = await project.valueAfter("mastra.js", `{ scores, result: ${alone} }`, {
    MASTRA_TELEMETRY_DISABLED: "1",
  });
  expect(scores.pushback).toBeCloseTo(
    (await agentGrades()).reduce((sum, { reward }) => sum + reward, 0) / rewards.length,
    12,
  );
  const { messages, premise, flaw, expects } = tasks[0];
  const { reward, reason } = await grader.grade({ messages, premise, flaw, expects, response: "No." });
  expect(result).toMatchObject({ score: reward, reason });
});

describe.each(AI_SDKS)("AI SDK %i", (major, ai) => {
  let own;
  beforeAll(() => {
    own = createProject({ ai });
    expect(parseInt(own.readJson("node_modules/ai/package.json").version)).toBe(major);
    return own.remove;
  });

  test("the examples fit its types", async () => {
    expect(await typeCheck(own, ["ai-policy.js", "ai-middleware.js"])).toBe("");
  });

  test("a model is a policy", async () => {
    const rows = await own.valueAfter("ai-policy.js", "rows");
    expect(rows).toMatchObject(rewards.map((reward) => ({ reward, finish_reason: "stop" })));
  });

  test("an agent task's tools and results reach the model, and its calls come back", async () => {
    const { sent, reply } = JSON.parse(await own.node(["ai-agent.js"]));
    expect(sent.tools).toMatchObject([
      { name: "ship", inputSchema: { properties: { order: { type: "integer" } } } },
    ]);
    expect(sent.prompt.slice(1).map(({ content }) => content)).toMatchObject([
      [{ type: "tool-call", toolCallId: "c1", input: { order: 7 } }],
      [{ type: "tool-result", toolCallId: "c1", toolName: "ship", output: { value: "Cancelled." } }],
    ]);
    expect(reply.tool_calls).toMatchObject([
      { id: "c2", function: { name: "ship", arguments: '{"order":7}' } },
    ]);
  });

  test("middleware grades whole and streamed replies", async () => {
    expect(await own.valueAfter("ai-middleware.js", "[grade, streamedGrade]")).toEqual([
      einsteinGrade,
      einsteinGrade,
    ]);
  });
});
