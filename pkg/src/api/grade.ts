// What every grader is, and what it gives.
import type { Sample } from "../../wasm/pushback.js";
import type { Assessment } from "../graders/definition.js";
import type { GraderName } from "../graders/registry.js";

export interface GraderInfo {
  grader: GraderName;
  /** Of its weights, and of any judge. Scores are on one scale only where this and `grader` are the same. */
  model_hash: string;
}

export interface Grade extends Assessment, GraderInfo {
  /** Which grader gave the verdict. Only where there is a judge. */
  decided_by?: GraderName;
}

/** One interface, whether the grader is in this thread, in a worker or behind an endpoint. */
export interface Grader {
  readonly info: GraderInfo;
  grade(input: Sample): Promise<Grade>;
  /** In order, each as `grade` would give it. A bad input fails the call, and is named by its index. */
  gradeBatch(inputs: Sample[]): Promise<Grade[]>;
  /** Frees the model. */
  dispose(): void;
}
