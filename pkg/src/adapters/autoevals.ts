import type { Grade } from "../api/grader.js";
import { createScoring, type ScorerOptions } from "./scoring.js";

export type { ScorerOptions };

export type Scorer = (args: {
  input?: unknown;
  output: unknown;
  expected?: unknown;
  metadata?: unknown;
}) => Promise<{ name: string; score: number | null; metadata: Pick<Grade, keyof Grade> }>;

/** A scorer for autoevals and evalite. Its score is the reward, and its metadata the whole grade. */
export function pushbackScorer(options: ScorerOptions = {}): Scorer {
  const scoring = createScoring(options);
  return async function pushback({ input, output, expected, metadata }) {
    const grade = await scoring.grade({ input, references: [expected, metadata] }, output);
    return { name: "pushback", score: grade.reward, metadata: grade };
  };
}
