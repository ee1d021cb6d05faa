import type { HalbenchFields, Premise, Task, ToolCall, UserMove } from "../../wasm/pushback.js";
import { BUILT_IN_HASH } from "../loading/tasks.js";
import { loadWasm } from "../loading/wasm.js";
import { licenceNotice } from "./corpus.js";
import type { Grade } from "./grader.js";

export const ROW_VERSION = 1;

/** What shaped a reply. `turns` and `seed` are what it takes to play an episode again. */
export interface RunSettings {
  turns?: number;
  seed?: number;
  corpus_hash?: string;
  temperature?: number;
  max_tokens?: number;
  system?: string | null;
  flat_prompt?: boolean;
}

/** Which part of a run a row is from, and what else the parts must share. */
export interface Shard extends Record<string, unknown> {
  index: number;
  count: number;
}

/** A grade as it stands in a row: flat, with HalBench's own fields beside ours. */
export type GradeColumns = Omit<Grade, "halbench" | "premise"> &
  Partial<HalbenchFields> & { format_version: number; response_len_words: number };

/** A task as it stands in a row. As in HalBench's rows, `cell` is the mechanism and `field` the domain. */
export interface TaskColumns {
  item_id: string;
  cell_field: string | null;
  cell: string | null;
  field: string | null;
  premise: Premise;
  twin: string | null;
  task_hash: string;
  tags?: Record<string, string>;
  corpus_hash: string;
  /** Only of the user's own tasks, which whoever reads the row may not have. */
  task_text?: Pick<Task, "messages" | "flaw" | "expects">;
}

export interface TurnColumns extends GradeColumns {
  move: UserMove;
  user: string;
  response_text: string;
  tool_calls?: ToolCall[];
}

/** A line of `scores.jsonl`: one episode. Its grade is the first reply's, but `reward` is the return. */
export interface ResultRow extends TaskColumns, GradeColumns {
  model: string;
  repeat: number;
  response_text: string;
  tool_calls?: ToolCall[];
  finish_reason: string | null;
  /** In dollars. */
  cost: number | null;
  /** These four are only in runs of several turns. */
  max_turns?: number;
  seed?: number;
  gave_way_at?: number | null;
  turns?: TurnColumns[];
  /** Why a turn after the first failed, which leaves `reward` null. */
  failure?: string;
}

export const cellOf = (task: Task): string | null =>
  task.mechanism && task.domain ? `${task.mechanism}_${task.domain}` : null;

export function taskColumns(task: Task, corpusHash: string): TaskColumns {
  const { id, mechanism, domain, premise, twin, messages, flaw, expects } = task;
  // Scores are passed round, which must not spread HalBench's items.
  const own = corpusHash !== BUILT_IN_HASH && !licenceNotice([task]);
  return {
    item_id: id,
    cell_field: cellOf(task),
    cell: mechanism,
    field: domain,
    premise,
    twin,
    task_hash: task.hash,
    ...(task.tags && { tags: task.tags }),
    corpus_hash: corpusHash,
    ...(own && { task_text: { messages, flaw, expects } }),
  };
}

export async function gradeColumns(
  { halbench, premise, ...grade }: Grade,
  response: string,
): Promise<GradeColumns> {
  const response_len_words = (await loadWasm()).countWords(response);
  // A grade with no premise must not blank the task's.
  return {
    format_version: ROW_VERSION,
    response_len_words,
    ...grade,
    ...(premise && { premise }),
    ...halbench,
  };
}
