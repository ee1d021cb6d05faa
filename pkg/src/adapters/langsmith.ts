import { errorGrade, type Grade } from "../api/grader.js";
import { createScoring, type ScorerOptions } from "./scoring.js";

export type { ScorerOptions };

export type Evaluator = (args: {
  inputs?: unknown;
  outputs?: unknown;
  referenceOutputs?: unknown;
  example?: { metadata?: unknown };
  run?: { error?: string | null };
}) => Promise<{
  key: string;
  score: number | null;
  comment: string;
  evaluatorInfo: Pick<Grade, "grader" | "model_hash">;
}>;

/** An evaluator for LangSmith. Its score is the reward, and null where the target threw. */
export function pushbackEvaluator(options: ScorerOptions = {}): Evaluator {
  const scoring = createScoring(options);
  return async function pushback({ inputs, outputs, referenceOutputs, example, run }) {
    const testCase = { input: inputs, references: [referenceOutputs, example?.metadata] };
    const { reward, reason, grader, model_hash } = run?.error
      ? await errorGrade((await scoring.prepare(testCase)).grader.info, run.error)
      : await scoring.grade(testCase, outputs);
    return { key: "pushback", score: reward, comment: reason, evaluatorInfo: { grader, model_hash } };
  };
}
