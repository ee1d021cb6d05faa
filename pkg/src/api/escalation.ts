// A grader that passes on to a judge what it cannot settle.
import type { Sample } from "../../wasm/pushback.js";
import { PushbackError } from "../errors.js";
import { traitsOf } from "../graders/registry.js";
import type { Grade, Grader, GraderInfo } from "./grade.js";

export const DEFAULT_BELOW = 0.7;

export function checkEscalation({ grader }: GraderInfo, below: number): void {
  if (!(typeof below === "number" && below >= 0 && below <= 1))
    throw new PushbackError("invalid_input", `below must be a number from 0 to 1, not ${below}`);
  if (traitsOf(grader).ownScale)
    throw new PushbackError("invalid_input", `the ${grader} grader has its own scale, so it takes no judge`);
}

export function escalating(first: Grader, judge: Grader, below: number): Grader {
  const info: GraderInfo = {
    grader: first.info.grader,
    model_hash: `${first.info.model_hash}<${below}:${judge.info.model_hash}`,
  };
  const isUnsettled = ({ status, confidence }: Grade): boolean =>
    status === "unsupported_language" || (status === "ok" && (confidence ?? 0) < below);

  async function settle(inputs: Sample[], grades: Grade[]): Promise<Grade[]> {
    const unsettled = grades.flatMap((grade, at) => (isUnsettled(grade) ? at : []));
    const judged = await judge.gradeBatch(unsettled.map((at) => inputs[at]!));
    unsettled.forEach((at, index) => (grades[at] = judged[index]!));
    return grades.map((grade) => ({ ...grade, decided_by: grade.decided_by ?? grade.grader, ...info }));
  }

  return {
    info,
    grade: async (input) => (await settle([input], [await first.grade(input)]))[0]!,
    gradeBatch: async (inputs) => settle(inputs, await first.gradeBatch(inputs)),
    dispose() {
      first.dispose();
      judge.dispose();
    },
  };
}
