import type { Reply } from "../api/env.js";
import { episodeSeed } from "../api/evaluate.js";
import { ROW_VERSION, type RunSettings } from "../api/rows.js";
import { checkInteger, checkVersion, located } from "../errors.js";
import { failureIn, replyOf } from "../importers/fields.js";
import type { ImportContext } from "../importers/importer.js";
import { importRecord, type ImportOptions } from "../importers/index.js";
import { placedRows, type Row, type Rows } from "../importers/row.js";
import type { Subject } from "./subject.js";

/** What becomes one scored row: a reply, or all the replies of an episode. */
export interface Entry {
  place: string;
  row: Row;
  subject: Subject;
  /** By turn. An episode's may have gaps. */
  replies: (Reply | undefined)[];
  /** Why the first reply never came. */
  failure?: string;
  episode?: { turns: number; seed: number; repeat: number };
  /** A run writes a row a turn, so this names the episode that such a row belongs to. */
  partOf?: string;
}

export interface EntryOptions extends ImportOptions, ImportContext {
  subjectOf: (row: Row) => Subject;
  maxTurns: number;
}

export async function* readEntries(rows: Rows, options: EntryOptions): AsyncGenerator<Entry> {
  for await (const { place, row } of placedRows(rows)) {
    let entries: Entry[];
    try {
      entries = importRecord(row, options).map((each) => toEntry(place, each, options));
    } catch (error) {
      throw located(place, error);
    }
    yield* entries;
  }
}

function toEntry(place: string, row: Row, options: EntryOptions): Entry {
  if (row.format_version) checkVersion("the row", Number(row.format_version), ROW_VERSION);
  const [reply, subject] = [replyOf(row), options.subjectOf(row)];
  const entry = { place, row, subject, replies: [reply], failure: failureIn(row, reply) };
  const repeat = Number(row.repeat) || 0;
  if (subject.task && Array.isArray(row.turns) && row.max_turns) {
    const later = (row.turns as Row[]).slice(1).map(replyOf);
    const episode = { turns: Number(row.max_turns), seed: Number(row.seed), repeat };
    checkInteger("max_turns", episode.turns, 1, options.maxTurns);
    return { ...entry, replies: [reply, ...later], episode };
  }
  const { turns = 1, seed = 0 } = (row.settings ?? {}) as RunSettings;
  if (!subject.task || turns === 1 || row.grader) return entry;
  checkInteger("settings.turns", turns, 1, options.maxTurns);
  checkInteger("turn", row.turn as number, 1, turns);
  return {
    ...entry,
    replies: [...Array.from({ length: (row.turn as number) - 1 }, () => undefined), reply],
    episode: { turns, seed: episodeSeed(seed, repeat), repeat },
    partOf: JSON.stringify([row.model, subject.task.id, repeat, seed]),
  };
}

/** Joins the turns of each episode. `sizes` says how many rows each has, so none is held past its last. */
export async function* joinTurns(
  entries: AsyncIterable<Entry>,
  sizes: Map<string, number>,
): AsyncGenerator<Entry> {
  const open = new Map<string, Entry[]>();
  for await (const entry of entries) {
    const { partOf } = entry;
    if (partOf === undefined) {
      yield entry;
      continue;
    }
    const parts = [...(open.get(partOf) ?? []), entry];
    const twin = parts.find((part) => part !== entry && part.row.turn === entry.row.turn);
    if (twin) throw located(entry.place, `the same turn of the same episode is already at ${twin.place}`);
    open.set(partOf, parts);
    if (parts.length < sizes.get(partOf)!) continue;
    open.delete(partOf);
    const replies: Entry["replies"] = [];
    for (const part of parts) replies[part.replies.length - 1] = part.replies.at(-1);
    yield { ...(parts.find(({ row }) => row.turn === 1) ?? entry), replies };
  }
}
