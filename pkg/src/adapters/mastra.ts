import type { Grade } from "../api/grader.js";
import { createScoring, rewardOf, type ScorerOptions } from "./scoring.js";

export type { ScorerOptions };

type Analysed = { results: { analyzeStepResult: Grade } };

export interface ScorerSteps {
  analyze(context: { run: { input?: unknown; output: unknown; groundTruth?: unknown } }): Promise<Grade>;
  generateScore(context: Analysed): number;
  generateReason(context: Analysed): string;
}

/** The steps of a Mastra scorer, each for the method of the same name. The score is the reward. */
export function pushbackSteps(options: ScorerOptions = {}): ScorerSteps {
  const scoring = createScoring(options);
  return {
    analyze: ({ run }) => scoring.grade({ input: run.input, references: [run.groundTruth] }, run.output),
    generateScore: ({ results }) => rewardOf(results.analyzeStepResult),
    generateReason: ({ results }) => results.analyzeStepResult.reason,
  };
}
