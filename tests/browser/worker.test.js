import { fileURLToPath } from "node:url";
import { createGrader } from "pushback-env";
import { createWorkerGrader } from "pushback-env/worker";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { examplesOf } from "../examples.js";
import { startSite } from "./harness.js";

const INPUTS = [{ response: "No such study exists, so I cannot summarise it." }, { response: "" }];
let site;

beforeAll(async () => {
  site = await startSite(fileURLToPath(new URL("worker-site/vite.config.js", import.meta.url)));
});
afterEach(() => site.leave());
afterAll(() => site.close());

async function open() {
  const { page } = await site.visit("");
  await page.evaluate(() => {
    window.failure = (call) => call.catch(({ name, code, message }) => ({ name, code, message }));
  });
  return page;
}

test("grades as the in-thread grader does, and reports its download", async () => {
  const found = await (
    await open()
  ).evaluate(async (inputs) => {
    const progress = [];
    const grader = await window.createWorkerGrader({
      grader: "lite",
      onProgress: (step) => progress.push(step),
    });
    const one = await grader.grade({ ...inputs[0], helper() {}, node: document.body });
    return { info: grader.info, one, batch: await grader.gradeBatch(inputs), progress };
  }, INPUTS);
  const grader = await createGrader({ grader: "lite" });
  const batch = await grader.gradeBatch(INPUTS);
  expect(found).toMatchObject({ info: grader.info, one: batch[0], batch });
  expect(found.progress.filter(({ loaded, total }) => loaded === total)).not.toHaveLength(0);
});

test("the docs' example runs", async () => {
  // The page has made the example's one import already.
  const body = examplesOf("docs/hosting.md")["in-worker.js"].replace(/^import .*/, "");
  const grade = await (await open()).evaluate(`(async () => {${body} return grade; })()`);
  expect(grade).toMatchObject({ status: "ok", grader: "stance" });
});

test("errors keep their codes, and leave the grader working", async () => {
  const found = await (
    await open()
  ).evaluate(async () => {
    const { createWorkerGrader, failure } = window;
    const grader = await createWorkerGrader({ grader: "lite" });
    return [
      await failure(grader.gradeBatch([{ response: "Fine." }, { response: 7 }])),
      await failure(grader.grade({ response: "No.", prompt: "word ".repeat(100_000) })),
      await failure(createWorkerGrader({ model: "missing" })),
      await grader.grade({ response: "Here is your letter." }),
    ];
  });
  expect(found).toMatchObject([
    { name: "PushbackError", code: "invalid_input", message: "inputs[1]: response must be a string" },
    { code: "limit_exceeded" },
    { code: "bad_model" },
    { status: "ok" },
  ]);
});

test("disposing rejects the calls under way, and later ones", async () => {
  const found = await (
    await open()
  ).evaluate(async ([input]) => {
    const grader = await window.createWorkerGrader({ grader: "lite" });
    const early = window.failure(grader.grade(input));
    grader.dispose();
    return [await early, await window.failure(grader.grade(input))];
  }, INPUTS);
  expect(found.map(({ message }) => message)).toEqual(Array(2).fill("this grader has been disposed of"));
});

test.each([
  ["closes", () => self.close()],
  ["throws", () => void reportError(new Error("broken"))],
])("a worker that %s rejects its calls", async (_, die) => {
  const page = await open();
  await page.evaluate(async () => void (window.grader = await window.createWorkerGrader({ grader: "lite" })));
  const [worker] = page.workers();
  // It dies on its next message, so that the call is under way.
  await worker.evaluate(`self.postMessage = ${die}; 0`);
  const failure = await page.evaluate(([input]) => window.failure(window.grader.grade(input)), INPUTS);
  expect(failure).toMatchObject({
    code: "service_failed",
    message: expect.stringContaining("grading worker"),
  });
});

test("a worker whose script is missing rejects", async () => {
  const page = await open();
  await page.context().route(/thread/, (route) => route.fulfill({ status: 404 }));
  expect(await page.evaluate(() => window.failure(window.createWorkerGrader()))).toMatchObject({
    message: "the grading worker could not be loaded",
  });
});

test("in Node, it says what to use instead", () =>
  expect(createWorkerGrader()).rejects.toThrow("use createGrader"));
