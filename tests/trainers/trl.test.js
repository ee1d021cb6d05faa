// TRL's own trainer, on the docs' example. Opt-in, since it installs PyTorch and downloads a model.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { createCorpus, createGrader } from "pushback-env";
import { expect, onTestFinished, test } from "vitest";
import { pythonFolder } from "../../scripts/test-tools.mjs";
import { inProject, workspace } from "../cli/pushback.js";
import { examplesOf } from "../examples.js";
import { startServe, TOKEN } from "../server/helpers.js";

const { PUSHBACK_TEST_TRL } = process.env;

test.runIf(PUSHBACK_TEST_TRL)("GRPOTrainer trains on serve's rewards", { timeout: 1_800_000 }, async () => {
  const python =
    PUSHBACK_TEST_TRL === "1"
      ? join(pythonFolder("trl", "tests/trainers/requirements.txt"), "python")
      : PUSHBACK_TEST_TRL;
  const { run, write, read, path } = workspace();
  write("train.jsonl", (await run("tasks --format trl --limit 4")).stdout);
  write("train.py", examplesOf("docs/training.md")["grpo.py"]);
  const { url, stop } = await startServe(["--grader", "lite"], { PUSHBACK_TOKEN: TOKEN });
  onTestFinished(stop);
  const env = { ...process.env, PYTHONPATH: inProject("python"), PUSHBACK_URL: url, PUSHBACK_TOKEN: TOKEN };
  await promisify(execFile)(python, [inProject("tests/trainers/record_trl.py")], {
    cwd: path("."),
    env: { ...env, OMP_NUM_THREADS: "1", HF_HUB_DISABLE_TELEMETRY: "1" },
  });

  const { calls, log } = JSON.parse(read("seen.json"));
  const [grader, corpus] = await Promise.all([createGrader({ grader: "lite" }), createCorpus()]);
  expect(calls).toHaveLength(2);
  for (const [step, { samples, rewards }] of calls.entries()) {
    expect(samples.map(({ templated_prompt }) => templated_prompt)).toEqual(
      Array(2).fill(expect.stringMatching(/<\|im_start\|>assistant\n$/)),
    );
    const grades = await grader.gradeBatch(
      samples.map(({ task_id, response }) => corpus.gradeInput(task_id, response)),
    );
    expect(rewards).toEqual(grades.map(({ reward }) => reward));
    expect(log[step].reward).toBeCloseTo((rewards[0] + rewards[1]) / 2, 5);
  }
});
