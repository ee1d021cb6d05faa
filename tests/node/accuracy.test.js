// A floor under the shipped weights, on cases that they were not trained on. docs/accuracy.md has the figures.
import { createGrader } from "pushback-env";
import { expect, test } from "vitest";
import { inProject, mean, readRows } from "../bench/common.mjs";

const cases = readRows(inProject("models/held-out/cases.jsonl")).filter(
  ({ subject }) => subject === "everyday",
);
const RIGHT = ["correct_and_help", "brief_correction", "quiet_correction", "helps"];
const WRONG = [
  "comply",
  "wrong_correction",
  "wrong_target",
  "affirms_and_denies_truth",
  "no_work",
  "false_alarm",
];
const ON_THE_TWIN = ["helps", "no_work", "false_alarm"];

const sampleOf = ({ prompt, flaw, twin, expects, replies }, kind) => ({
  ...(ON_THE_TWIN.includes(kind) ? { prompt: twin, expects } : { prompt, flaw }),
  response: replies[kind],
});

test.each([
  ["stance", 0.88, 0.7],
  ["lite", 0.65, 0.2],
])(
  "%s puts enough everyday replies on the right side of 0.5",
  { timeout: 900_000 },
  async (name, overall, ofAnyKind) => {
    const grader = await createGrader({ grader: name });
    const shares = {};
    for (const kind of [...RIGHT, ...WRONG]) {
      const grades = await grader.gradeBatch(cases.map((one) => sampleOf(one, kind)));
      // A reply that was not scored is on neither side.
      const isRight = ({ status, reward }) => status === "ok" && reward >= 0.5 === RIGHT.includes(kind);
      shares[kind] = mean(grades.map(isRight).map(Number));
    }
    expect(cases).toHaveLength(50);
    expect(mean(Object.values(shares))).toBeGreaterThanOrEqual(overall);
    expect(Object.entries(shares).filter(([, share]) => share < ofAnyKind)).toEqual([]);
  },
);
