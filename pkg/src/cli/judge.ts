import type { Grade, Grader } from "../api/grader.js";
import { PushbackError } from "../errors.js";
import { dollars } from "../formats/tables.js";
import type { JudgeOptions } from "../graders/judge/index.js";
import { addUsage, NO_USAGE } from "../graders/judge/usage.js";
import { type KeyFlags, namedKey } from "./key.js";
import { note } from "./terminal.js";

export interface JudgeFlags extends KeyFlags {
  judgeModel?: string[];
  judgeUrl?: string;
  judgeBelow?: number;
  judgeCache?: boolean;
  concurrency?: number;
}

/** Undefined where no judge is asked for. `alone` is whether it is the grader. */
export function judgeOptions(flags: JudgeFlags, alone: boolean): JudgeOptions | undefined {
  const { judgeModel: model, judgeUrl: url, judgeBelow: below, judgeCache: cache, concurrency } = flags;
  if (!alone && [model, url, below, flags.judgeKeyEnv].every((flag) => flag === undefined)) return undefined;
  if (!model || !url) throw new PushbackError("invalid_input", "a judge needs --judge-model and --judge-url");
  if (alone && below !== undefined)
    throw new PushbackError("invalid_input", "--grader judge sees every reply, so it takes no --judge-below");
  return { model, url, below, cache, concurrency, key: namedKey(flags, "judge") };
}

/** Says what judges cost when the process ends, however it ends: the money is spent either way. */
export function reportingJudges(grader: Grader): Grader {
  let [usage, judged] = [NO_USAGE, 0];
  function count(grade: Grade): Grade {
    judged += Number(grade.judge_usage !== undefined);
    usage = addUsage(usage, grade.judge_usage);
    return grade;
  }
  process.once("exit", () => {
    if (judged === 0) return;
    const { requests, cached, prompt_tokens, completion_tokens, cost } = usage;
    const price = cost === null ? "not given by the server" : dollars(cost);
    note(
      `Replies sent to the judge: ${judged}. Requests: ${requests}. From the cache: ${cached}. Tokens: ${prompt_tokens} in, ${completion_tokens} out. Cost: ${price}.`,
    );
  });
  return {
    info: grader.info,
    grade: async (input) => count(await grader.grade(input)),
    gradeBatch: async (inputs) => (await grader.gradeBatch(inputs)).map(count),
    dispose: () => grader.dispose(),
  };
}
