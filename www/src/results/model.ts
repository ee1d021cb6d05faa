// All that the Results view shows. It is plain data, so that a report can carry it with no wasm.
import type {
  Comparison,
  Conflict,
  Estimate,
  Message,
  Metric,
  Premise,
  Stance,
  Summary,
  ToolCall,
} from "pushback-env";
import type { Span } from "../ui/shading.js";
import type { Verdict } from "../ui/verdict.js";

export interface Graded extends Verdict {
  text: string;
  calls?: ToolCall[];
  score: number | null;
  reason: string;
  truncated: boolean;
  spans: Span[];
  /** Sentence scores that the file gives without their sentences, as HalBench's does. */
  unplaced: number[];
}

/** What a grader was told of a reply. */
export interface Context {
  premise: Premise;
  /** Where the row gave no `messages`. */
  prompt?: string;
  messages?: Message[];
  flaw?: string;
  expects?: string;
  facts?: string[];
}

/** The grade is the first reply's. */
export interface Answer extends Graded {
  /** Its index among the board's runs. */
  run: number;
  /** The row's reward, which for several turns is the return. */
  earned: number | null;
  stance?: Stance;
  conflict?: Conflict;
  /** Only on a flagged one: what the command lists it by. */
  flaggedAs?: string;
  /** Only where it is not the item's, as when runs have different system prompts. */
  context?: Context;
  later: (Graded & { user: string })[];
}

export interface Item {
  id: string;
  tags: Record<string, string>;
  /** As graded: false where a conflict was found. */
  premise: Premise;
  context: Context;
  answers: Answer[];
}

export interface RunFigures {
  /** Outlasts a change of name. */
  id: string;
  name: string;
  summary: Summary;
  /** What sets it apart from other runs of its model. */
  differences: string[];
  /** Those that all its rows were graded against, where they are known. */
  facts?: string[];
}

/** What `pushback compare --baseline` finds. */
export interface Falls {
  drop: Estimate | null;
  total: number;
  /** The largest of them. */
  worse: { id: string; before: number; after: number }[];
}

/** A string says why there are none. */
export type FindFalls = (run: string, baseline: string, metric: Metric) => Promise<Falls | string>;

/** A report compares each two of so many runs, the best, since the pairs grow as their square. */
export const MOST_COMPARED = 8;

export const fallsKey = (...asked: Parameters<FindFalls>): string => JSON.stringify(asked);

/** Runs on one scale: the same grader, with the same weights. */
export interface Board {
  grader: string;
  /** What `runs` are ranked by, the best first. */
  metric: Metric;
  runs: RunFigures[];
  /** A string says why there is none. */
  comparisons: Partial<Record<Metric, Comparison | string>>;
  items: Item[];
  notices: string[];
  /** Only in a report, which cannot work them out when asked. By `fallsKey`. */
  falls?: Record<string, Falls | string>;
}
