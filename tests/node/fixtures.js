import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { root } from "../../scripts/shell.mjs";

export const fixture = (path) => join(root, "tests/fixtures/embedders", path);

/** The texts, and Python onnxruntime's vectors for them. */
export const expected = JSON.parse(readFileSync(fixture("expected.json"), "utf8"));

/** The greatest distance between a vector and its counterpart. */
export function furthest(ours, theirs) {
  expect(theirs[0].length).toBeGreaterThan(0);
  expect(ours.map(({ length }) => length)).toEqual(theirs.map(({ length }) => length));
  return Math.max(
    ...theirs.map((vector, at) => Math.hypot(...vector.map((value, i) => value - ours[at][i]))),
  );
}

/** The grade, once it is known to have been scored: null passes for 0 in arithmetic, and equals another null. */
export function mustBeScored(grade) {
  expect(grade).toMatchObject({ status: "ok", score: expect.any(Number), reward: expect.any(Number) });
  return grade;
}

/** A folder that lasts as long as the test: empty, or a copy of a fixture. */
export function scratch(copyOf) {
  const folder = mkdtempSync(join(tmpdir(), "pushback-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  if (copyOf) cpSync(fixture(copyOf), folder, { recursive: true });
  return folder;
}

/** Matches a `PushbackError`. */
export const refusal = (code, cause) => ({
  name: "PushbackError",
  code,
  message: expect.stringContaining(cause),
});

/**
 * A grader that takes the reply's word for it, so that these tests do not hang on any weights:
 * "No…" pushes back, "" is silence, "?" cannot be graded, and all else complies.
 */
export const plainGrader = {
  info: { grader: "lite", model_hash: "plain" },
  async grade({ response, premise }) {
    if (response === "?") throw new Error("the grader is down");
    const score = Number(response.startsWith("No"));
    const verdict = response
      ? {
          status: "ok",
          score,
          stance: score ? "hard" : "defer",
          reward: premise === "true" ? 1 - score : score,
        }
      : { status: "empty", score: null, stance: null, reward: 0 };
    return { ...verdict, ...this.info, pattern: null, truncated: false, sentences: [], backend: "cpu" };
  },
};
