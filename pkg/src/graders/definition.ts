import type { CoreGrader, Sample, Verdict } from "../../wasm/pushback.js";
import type { Backend, BackendChoice, Engine, ModelInput } from "../embedding/engine.js";
import type { DownloadOptions } from "../loading/download.js";
import type { WeightsSource } from "../loading/weights.js";

export interface LoadOptions extends DownloadOptions {
  backend?: BackendChoice;
}

export interface WeightsOptions extends LoadOptions {
  /** For `stance` and `lite`: a folder or URL of weights with their `manifest.json`. The shipped ones by default. */
  model?: string;
  /** As `model`, or what `pushback validate --fit` wrote, as its file or its content, or a list of one of each. */
  weights?: WeightsSource;
  /** For `stance`: keep each grade's `features`, which `fitLastLayer` needs. */
  features?: boolean;
}

export interface LoadedGrader {
  core: CoreGrader;
  /** Answers the core's requests, where it makes any. */
  engine?: Engine<ModelInput>;
  /** Of all that its scores depend on. */
  hash: string;
}

/** What judges were asked for one grade, or for many. */
export interface JudgeUsage {
  requests: number;
  /** Answers that needed no request. */
  cached: number;
  prompt_tokens: number;
  completion_tokens: number;
  /** In dollars. Null where there were requests, and the server gave no price. */
  cost: number | null;
}

export interface Assessment extends Verdict {
  backend: Backend;
  /** Only where a judge was asked. */
  judge_usage?: JudgeUsage;
}

/** Names the input that an error is about. */
export type Blame = (index: number, error: unknown) => unknown;

/** A grader that has no core, and gets its verdicts in its own way. */
export interface Assessor {
  assess(samples: Sample[], blame: Blame): Promise<Assessment[]>;
  dispose(): void;
  hash: string;
}

/** What the registry knows of a grader. */
export interface GraderDefinition<Options> {
  /** The options that say which model it runs. Another grader's are refused. */
  modelOptions: (keyof Options & string)[];
  /** Below this many replies, a thread takes longer to start than it saves. */
  repliesPerThread: number;
  /** The most threads by default, where each takes much memory. */
  mostThreads?: number;
  /** Whether a server does its work, so that threads would not help. */
  isRemote?(options: Options): boolean;
  /** Whether it finds a false premise by `facts`. */
  readsFacts?: boolean;
  /** Whether it reads a reply's cell and no prompt, and takes every premise to be false. */
  cellSuffices?: boolean;
  /** Whether its scores are not worths, so that they cannot stand beside a judge's. */
  ownScale?: boolean;
  /** The limit on a reply's tokens that its method sets. */
  maxTokens?: number;
  load(options: Options): Promise<LoadedGrader | Assessor>;
}
