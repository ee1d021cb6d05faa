import type { Sample } from "../../wasm/pushback.js";
import { withCache } from "../embedding/engine.js";
import { located, PushbackError } from "../errors.js";
import type { Assessor, Blame } from "../graders/definition.js";
import { assessorOf } from "../graders/drive.js";
import type { JudgeOptions } from "../graders/judge/index.js";
import {
  DEFAULT_GRADER,
  GRADER_NAMES,
  type GraderName,
  GRADERS,
  type ModelOptions,
} from "../graders/registry.js";
import { loadWasm } from "../loading/wasm.js";
import { checkEscalation, DEFAULT_BELOW, escalating } from "./escalation.js";
import type { Grade, Grader, GraderInfo } from "./grade.js";
import { capDoubtful } from "./reasoning.js";

export { type Grade, type Grader, GRADER_NAMES, type GraderInfo, type GraderName };

export interface GraderOptions extends ModelOptions {
  /** `stance` by default. */
  grader?: GraderName;
  /** How many sentences' vectors to remember, where the grader embeds each sentence alone. None by default. */
  cacheSentences?: number;
}

export async function createGrader(options: GraderOptions = {}): Promise<Grader> {
  const { grader = DEFAULT_GRADER, backend = "auto", cacheSentences } = options;
  checkChoice("grader", grader, GRADER_NAMES);
  checkChoice("backend", backend, ["auto", "cpu", "webgpu"]);
  const own: string[] = GRADERS[grader].modelOptions;
  const misplaced = Object.values(GRADERS)
    .flatMap(({ modelOptions }): (keyof ModelOptions)[] => modelOptions)
    .find((name) => options[name] && !own.includes(name));
  if (misplaced) throw new PushbackError("invalid_input", `the ${grader} grader takes no ${misplaced}`);
  const loaded = await GRADERS[grader].load(options);
  if ("assess" in loaded) return assemble(grader, loaded);
  if (loaded.engine && cacheSentences) loaded.engine = withCache(loaded.engine, cacheSentences);
  const local = assemble(grader, assessorOf(loaded));
  return options.judge ? withJudge(local, options.judge, options.onWarning) : local;
}

/** Sends the replies that `grader` is unsure of, and the foreign ones, to a judge. It takes `grader` over. */
export async function withJudge(
  grader: Grader,
  { below = DEFAULT_BELOW, ...judge }: JudgeOptions,
  onWarning?: (message: string) => void,
): Promise<Grader> {
  try {
    checkEscalation(grader.info, below);
    return escalating(grader, await createGrader({ grader: "judge", judge, onWarning }), below);
  } catch (error) {
    grader.dispose();
    throw error;
  }
}

function checkChoice(name: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value))
    throw new PushbackError("invalid_input", `${name} must be one of ${choices.join(", ")}, not ${value}`);
}

function assemble(grader: GraderName, { assess, dispose, hash }: Assessor): Grader {
  const info: GraderInfo = { grader, model_hash: hash };

  async function gradeAll(inputs: Sample[], blame: Blame): Promise<Grade[]> {
    const assessments = await capDoubtful(inputs, (some) => assess(some, blame));
    return assessments.map((each) => ({ ...each, ...(each.judge_usage && { decided_by: grader }), ...info }));
  }

  return {
    info,
    grade: async (input) => (await gradeAll([input], (_, error) => error))[0]!,
    async gradeBatch(inputs) {
      if (!Array.isArray(inputs)) throw new PushbackError("invalid_input", "gradeBatch takes a list");
      return gradeAll(inputs, (index, error) => located(`inputs[${index}]`, error));
    },
    dispose,
  };
}

/** The grade of a reply that never came, or could not be graded. Its reward is null. */
export async function errorGrade(info: GraderInfo, reason: string): Promise<Grade> {
  return { ...(await loadWasm()).errorVerdict(reason), ...info, backend: "cpu" };
}

/** The most characters in a reply or prompt, sentences in a reply and turns in an episode. */
export async function limits(): Promise<{ maxTextChars: number; maxSentences: number; maxTurns: number }> {
  const { maxTextChars, maxSentences, maxTurns } = (await loadWasm()).constants();
  return { maxTextChars, maxSentences, maxTurns };
}
