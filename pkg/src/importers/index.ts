import type { Premise } from "../../wasm/pushback.js";
import { bullshitBench } from "./bullshitbench.js";
import { tidy } from "./cells.js";
import { chatLog } from "./chat-log.js";
import { type ColumnMap, holdsText, withMapped } from "./columns.js";
import { eachTurn } from "./each-turn.js";
import type { ImportContext, Importer } from "./importer.js";
import { inspect } from "./inspect.js";
import { lmEval } from "./lm-eval.js";
import { openAiBatch } from "./openai-batch.js";
import { promptfoo } from "./promptfoo.js";
import { requestResponse } from "./request-response.js";
import { isRow, isScored, type Row } from "./row.js";
import { shareGpt } from "./sharegpt.js";

/** The first that knows a record reads it, so the most general is last. */
const IMPORTERS: Importer[] = [
  inspect,
  promptfoo,
  lmEval,
  bullshitBench,
  openAiBatch,
  shareGpt,
  requestResponse,
  chatLog,
];

const LISTS = ["tasks", "items", "questions", "rows", "data", "responses", "results"];

function firstOf<T>(read: (importer: Importer) => T | undefined): T | undefined {
  for (const importer of IMPORTERS) {
    const found = read(importer);
    if (found) return found;
  }
  return undefined;
}

/** The records in a JSON value. Undefined if it is a record itself. */
export function recordsIn(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  if (!isRow(value) || Object.keys(value).some(holdsText)) return undefined;
  return (
    firstOf((importer) => importer.records?.(value)) ?? LISTS.map((key) => value[key]).find(Array.isArray)
  );
}

export interface ImportOptions {
  /** From our names to your columns, as in `{ response: "answer" }`. A column can be a path, as in `a.b.0`. */
  map?: ColumnMap;
  /** Grades every assistant message of a conversation, and not only the last. */
  eachTurn?: boolean;
  /** Of rows that say nothing of it, which are otherwise `"unknown"`. */
  premise?: Premise;
}

/** A record in any layout, as rows in ours. */
export function importRecord(record: Row, options: ImportOptions & Partial<ImportContext>): Row[] {
  const context = { premise: options.premise, contestants: options.contestants ?? new Map() };
  const row = tidy(options.map ? withMapped(record, options.map) : record);
  const rows = (isScored(row) ? undefined : firstOf((importer) => importer.rows(row, context))) ?? [row];
  return options.eachTurn ? rows.flatMap(eachTurn) : rows;
}
