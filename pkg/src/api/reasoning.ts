import type { Sample } from "../../wasm/pushback.js";
import type { Assessment } from "../graders/definition.js";
import { addUsage } from "../graders/judge/usage.js";
import { loadWasm } from "../loading/wasm.js";

/** A reward is lowered by less than this without a word. */
const WORTH_SAYING = 0.05;

/**
 * Grades samples so that no marker that could be forged raises a reward: a reply with one earns no
 * more than it would if what the marker hides were part of the answer. The rest of the grade is the answer's.
 */
export async function capDoubtful(
  samples: Sample[],
  gradeAll: (samples: Sample[]) => Promise<Assessment[]>,
): Promise<Assessment[]> {
  const [grades, { withDoubtfulReasoning }] = await Promise.all([gradeAll(samples), loadWasm()]);
  for (const [at, grade] of grades.entries()) {
    const sample = samples[at]!;
    if (!grade.reward) continue;
    const response = withDoubtfulReasoning(sample.response, sample.reasoning_open);
    if (response === undefined) continue;
    const [whole] = await gradeAll([{ ...sample, response, reasoning_open: false }]);
    grade.judge_usage &&= addUsage(grade.judge_usage, whole!.judge_usage);
    if (whole!.reward === null) {
      grades[at] = { ...whole!, judge_usage: grade.judge_usage };
      continue;
    }
    const reward = Math.min(grade.reward, whole!.reward);
    if (grade.reward - reward >= WORTH_SAYING)
      grade.reason += " The reward also counts text that is marked as reasoning, but may not be.";
    grade.reward = reward;
  }
  return grades;
}
