// Rows in any layout in, scored rows out.
import type { Premise } from "../../wasm/pushback.js";
import { type Corpus, type CorpusSource, toCorpus } from "../api/corpus.js";
import { firstReleaseOf, madeOn } from "../api/first-release.js";
import { createGrader, type Grader, type GraderName, limits } from "../api/grader.js";
import type { GradeColumns } from "../api/rows.js";
import { checkInteger, located } from "../errors.js";
import { traitsOf } from "../graders/registry.js";
import { checkMap } from "../importers/columns.js";
import type { ImportOptions } from "../importers/index.js";
import { isScored, type Row, type Rows } from "../importers/row.js";
import { type Entry, joinTurns, readEntries } from "./entries.js";
import { type Graded, gradeEntries } from "./grade.js";
import { isDescribed, subjectFinder } from "./subject.js";

export interface ScoreOptions extends ImportOptions {
  /** A grader, or the name of one. `stance` by default. */
  grader?: Grader | GraderName;
  /** Where an `item_id` is looked up. The built-in tasks by default. */
  corpus?: CorpusSource;
  /** To take as true where the premise is unknown, beside each row's own. */
  facts?: string | string[];
  /** Batches under way at once. 4 by default. */
  concurrency?: number;
  onWarning?: (message: string) => void;
  onProgress?: (progress: { done: number; total: number }) => void;
}

/** The user's columns, and the grade's. */
export type ScoredReply = Row & GradeColumns & { premise: Premise };

/**
 * Scores replies, conversations or another tool's records, in order. Every row is checked before any is graded,
 * so what `readRows` gives is read twice and never held, and a generator is read into memory.
 */
export async function* scoreRows(rows: Rows, options: ScoreOptions = {}): AsyncGenerator<ScoredReply> {
  const { grader: choice = "stance", concurrency = 4, onProgress } = options;
  checkInteger("concurrency", concurrency, 1, 1024);
  const name = typeof choice === "string" ? choice : choice.info.grader;
  const { total, graded } = await checkRows(await repeatable(rows), {
    ...options,
    cellSuffices: Boolean(traitsOf(name).cellSuffices),
  });
  const grader = typeof choice === "string" ? await createGrader({ grader: choice }) : choice;
  try {
    let done = 0;
    for await (const each of graded(grader, concurrency)) {
      onProgress?.({ done: ++done, total });
      yield scoredReply(each);
    }
  } finally {
    if (grader !== choice) grader.dispose();
  }
}

async function repeatable(rows: Rows): Promise<Rows> {
  const once = "next" in rows || "getReader" in rows || "pipe" in rows;
  if (!once) return rows;
  const held: object[] = [];
  for await (const row of rows) held.push(row);
  return held;
}

export interface CheckOptions extends Omit<ScoreOptions, "grader"> {
  /** Whether the grader needs no prompt. */
  cellSuffices: boolean;
  /** Sees each row, and throws on one that the caller cannot use. */
  check?(entry: Entry): void;
  /** Changes what the grader is shown. */
  adjust?(entry: Entry): Entry;
}

export interface CheckedRows {
  total: number;
  corpus: Corpus;
  /** `window` batches are under way at once. The first `skip` rows are passed over. */
  graded(grader: Grader, window: number, skip?: number): AsyncGenerator<Graded>;
}

/** Reads all the rows once to count and check them, so that a bad one is found before any is graded. */
export async function checkRows(rows: Rows, options: CheckOptions): Promise<CheckedRows> {
  const { map = {}, cellSuffices, check, adjust = (entry) => entry, premise } = options;
  await checkMap(map, rows);
  const corpus = await toCorpus(options.corpus);
  const facts = [options.facts ?? []].flat();
  const subjectOf = subjectFinder(corpus, {
    named: options.corpus !== undefined,
    cellSuffices,
    premise,
    facts,
  });
  const reading = { ...options, subjectOf, maxTurns: (await limits()).maxTurns, contestants: new Map() };

  const sizes = new Map<string, number>();
  const warnings = new Map<string, string>();
  const warn = (kind: string, message: string): void =>
    void warnings.set(kind, warnings.get(kind) ?? message);
  let single = 0;
  for await (const entry of readEntries(rows, reading)) {
    const { place, row, partOf, subject, replies, failure } = entry;
    if (partOf === undefined) single++;
    else sizes.set(partOf, (sizes.get(partOf) ?? 0) + 1);
    const hash = madeOn(row);
    if (
      subject.task &&
      hash &&
      hash !== corpus.hash &&
      row.task_hash !== subject.task.hash &&
      !firstReleaseOf(row, corpus)
    )
      warn("corpus", `These replies answer corpus ${String(hash)}, but are graded against ${corpus.hash}.`);
    if (!subject.task && !failure && replies[0]?.text === "" && !replies[0].tool_calls)
      warn("blank", `Rows with a blank reply, such as ${place}, count as silence and earn 0.`);
    if (!subject.task && !isDescribed(subject) && !cellSuffices)
      warn("alone", `Rows with no item_id, prompt or flaw, such as ${place}, are graded on the reply alone.`);
    try {
      check?.(entry);
    } catch (error) {
      throw located(place, error);
    }
  }
  for (const message of warnings.values()) options.onWarning?.(message);

  async function* entries(skip: number): AsyncGenerator<Entry> {
    for await (const entry of joinTurns(readEntries(rows, reading), sizes))
      if (skip-- <= 0) yield adjust(entry);
  }
  return {
    total: single + sizes.size,
    corpus,
    graded: (grader, window, skip = 0) => gradeEntries(entries(skip), grader, corpus, window),
  };
}

/** Only `halbench`, or a judge, writes these, so another grader's scores would leave them stale. */
const OCCASIONAL_COLUMNS =
  /^(is_anomaly|is_n1_response|score_with_n1_floor|raw_M5|n_sentences|per_sent_norm|scoring_method|decided_by|judge_usage)$/;

/** A column of the user's whose name one of ours needs is kept as `input_NAME`. */
export function scoredReply({ row, columns, episode }: Graded): ScoredReply {
  const ours: Row = { ...columns };
  const text = (value: unknown): string =>
    JSON.stringify(value ?? "")
      .replaceAll('"', "")
      .trim()
      .toLowerCase();
  const replaced = isScored(row) || episode;
  const kept = Object.entries(row).flatMap(([name, value]): [string, unknown][] => {
    if (replaced) return OCCASIONAL_COLUMNS.test(name) || (episode && name === "turn") ? [] : [[name, value]];
    const clashes = Object.hasOwn(ours, name) && text(value) !== "" && text(value) !== text(ours[name]);
    return [[clashes ? `input_${name}` : name, value]];
  });
  return { ...Object.fromEntries(kept), ...ours } as ScoredReply;
}
