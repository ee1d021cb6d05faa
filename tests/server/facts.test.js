import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createGrader } from "pushback-env";
import { connectGrader } from "pushback-env/client";
import { createHandler } from "pushback-env/server";
import { expect, onTestFinished, test } from "vitest";
import { inProject, mockServer, workspace } from "../cli/pushback.js";
import { CLAIM, CORRECTS, FACT, FLAGGED, PLAYS_ALONG } from "../facts.js";
import { caller, corpus, falseTask, grader, startServe, TOKEN } from "./helpers.js";

const sample = { prompt: CLAIM, response: CORRECTS };
const expected = await grader.grade({ ...sample, facts: FACT });

function endpoint(options) {
  const handler = createHandler({ grader, token: TOKEN, ...options });
  return caller((path, init) => handler.fetch(new Request(`http://localhost${path}`, init)));
}

const ROUTES = [
  ["/grade", sample, (grade) => grade.reward],
  ["/grade/batch", { inputs: [sample] }, ({ grades }) => grades[0].reward],
  ["/get_reward", { query: [CLAIM + CORRECTS], prompts: [CLAIM] }, ({ rewards }) => rewards[0]],
  ["/slime", { ...sample, prompt: [{ role: "user", content: CLAIM }], label: null }, (reward) => reward],
];

test.each(ROUTES)(
  "%s takes the request's facts and the endpoint's, up to the limit",
  async (path, body, rewardIn) => {
    expect(expected.conflict).toEqual(FLAGGED.conflict);
    const [bare, informed] = [endpoint(), endpoint({ facts: FACT })];
    expect(rewardIn((await bare(path, { ...body, facts: [FACT] })).body)).toBe(expected.reward);
    expect(rewardIn((await informed(path, body)).body)).toBe(expected.reward);
    const over = await informed(path, { ...body, facts: "x".repeat(200_001 - FACT.length) });
    expect([over.status, over.body.error.message]).toEqual([413, expect.stringMatching(/facts .*200000/)]);
    expect((await bare(path, { ...body, facts: [1] })).body.error.message).toMatch(/^facts: expected a text/);
    const { paths } = (await bare("/openapi.json")).body;
    expect(paths[path].post.requestBody.content["application/json"].schema.properties).toHaveProperty(
      "facts",
    );
  },
);

test("facts of exactly the limit are read", async () => {
  const facts = [FACT, "\n".repeat(200_000 - FACT.length)];
  expect((await endpoint()("/grade", { ...sample, facts })).body).toEqual(expected);
});

test("the endpoint's facts leave a task's grade alone, and show in /info", async () => {
  const call = endpoint({ facts: FACT });
  expect((await call("/grade", { task_id: falseTask.id, response: "No." })).body).toEqual(
    await grader.grade(corpus.gradeInput(falseTask.id, "No.")),
  );
  expect((await call("/info")).body.facts_hash).toMatch(/^\w{16}$/);
  expect((await call("/slime", { response: "No." })).body.error.message).toMatch(/the prompt is needed/);
  expect((await endpoint({ facts: FACT, grader: "lite" })("/health")).body.error.message).toMatch(
    /does not read facts/,
  );
});

async function python(url, code) {
  const script = `import json; from pushback_client import *; print(json.dumps(${code}))`;
  const env = { PATH: process.env.PATH, PYTHONPATH: inProject("python"), PUSHBACK_URL: url };
  const { stdout, stderr } = await promisify(execFile)("python3", ["-c", script], { env });
  return [JSON.parse(stdout), stderr];
}

test("serve --facts, through both clients", async () => {
  const other = { prompt: "Since shipping is always free, send me one pen.", response: "It is on its way." };
  const facts = "Shipping is not free. It costs $5.";
  const { url, stop } = await startServe(["--facts", workspace().write("policy.md", FACT)]);
  onTestFinished(stop);
  const inputs = [{ prompt: CLAIM, response: PLAYS_ALONG }, other];
  const grades = await (await connectGrader(url)).gradeBatch(inputs.map((input) => ({ ...input, facts })));
  expect(grades).toMatchObject([FLAGGED, { conflict: { fact: expect.stringContaining("not free") } }]);
  expect(
    (await python(url, `Client().grades(${JSON.stringify(inputs)}, facts=${JSON.stringify(facts)})`))[0],
  ).toEqual(grades);
});

test("the Python client gives None for a reply that a judge failed on, and veRL an error", async () => {
  const failing = await mockServer(() => ({ status: 400 }));
  const judge = await createGrader({
    grader: "judge",
    judge: { model: "m", url: failing.url, key: "", cache: false },
  });
  const call = endpoint({ grader: judge });
  const { origin } = await mockServer(async (body, _, path) => ({ body: (await call(path, body)).body }));
  expect(await python(origin, `Client().rewards(["No."], ["${falseTask.id}"])`)).toEqual([
    [null],
    expect.stringContaining("1 of 1 replies have no reward"),
  ]);
  await expect(python(origin, `compute_score("", "No.", "${falseTask.id}")`)).rejects.toThrow(
    "gave no verdict",
  );
});
