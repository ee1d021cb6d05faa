// Scored rows from any number of files, as runs: one for each model, with its shards merged.
import type { Missing, ScoredRow, Summary } from "../../wasm/pushback.js";
import type { Shard } from "../api/rows.js";
import { toScoredRow } from "../api/scored.js";
import { type NamedRows, summarize } from "../api/stats.js";
import { located, PushbackError } from "../errors.js";
import { asRow, isRow, placedRows, type Row, type Rows } from "../importers/row.js";
import { loadWasm } from "../loading/wasm.js";
import { changes } from "./settings.js";

/** A file of scored rows. */
export interface RunSource {
  name: string;
  rows: Rows;
  /** These two are for rows that do not give their own. */
  settings?: object;
  shard?: Shard;
  /** How many rows it lacks, where more is known than the rows say. */
  missingRows?: number;
}

export interface ScoredRun extends NamedRows {
  model?: string;
  /** The names of its sources. */
  source: string;
  missing: Missing;
  summary: Summary;
}

export interface GroupOptions {
  /** Tags or columns to break each summary down by. */
  by?: string[];
  /** Keeps only what the statistics read of each row, and none of its text. */
  figuresOnly?: boolean;
}

/** The rows that one model wrote with one set of settings. */
interface Part {
  model?: string;
  settings?: Row;
  shards: Shard[];
  sources: string[];
  rows: object[];
  scored: ScoredRow[];
  places: string[];
  /** How many rows its file said that it had. */
  fileRows?: unknown;
  missingRows: number;
}

/**
 * A file of several models becomes several runs. Rows with the same model and settings and no task in common,
 * such as shards, become one, and a run that is given twice counts once.
 */
export async function groupRuns(
  sources: readonly RunSource[],
  options: GroupOptions = {},
): Promise<ScoredRun[]> {
  // Now, so that a failure to load it is not laid at a row's door.
  await loadWasm();
  const parts: Part[] = [];
  for (const source of sources) {
    for (const part of await partsOf(source, options))
      if (!parts.some((other) => isCopy(other, part))) parts.push(part);
  }
  const merged: Part[] = [];
  for (const part of parts) {
    const at = merged.findIndex((other) => belongTogether(other, part));
    if (at < 0) merged.push(part);
    else merged[at] = joined(merged[at]!, part);
  }
  const runs: ScoredRun[] = [];
  for (const part of merged) {
    const { model, rows, settings, shards } = part;
    const source = [...new Set(part.sources)].join(" + ");
    const unique = merged.every((other) => other === part || other.model !== model);
    const wanted = model === undefined ? source : unique ? model : `${source} (${model})`;
    let name = wanted;
    for (let copy = 2; runs.some((run) => run.name === name); copy++) name = `${wanted} (${copy})`;
    const numbers = Array.from({ length: shards[0]?.count ?? 0 }, (_, at) => at + 1);
    const missing = {
      rows: part.missingRows,
      shards: numbers.filter((number) => shards.every(({ index }) => index !== number)),
    };
    runs.push({
      name,
      model,
      source,
      rows,
      settings,
      missing,
      summary: await summaryOf(part, { by: options.by, missing }),
    });
  }
  return runs;
}

async function partsOf(source: RunSource, { by = [], figuresOnly }: GroupOptions): Promise<Part[]> {
  const parts = new Map<string, Part>();
  const found = new Map<unknown, number>();
  let number = 0;
  for await (const { place, row } of placedRows(source.rows, source.name)) {
    let scored: ScoredRow;
    try {
      scored = await toScoredRow(row, ++number, by);
    } catch (error) {
      throw located(place, error);
    }
    const model = row.model ? String(row.model) : undefined;
    // Any other tool's column of that name may differ from row to row.
    const settings = (asRow(row.settings).corpus_hash ? row.settings : source.settings) as Row | undefined;
    const shard = isRow(row.shard) && Number.isInteger(row.shard.count) ? (row.shard as Shard) : source.shard;
    const key = JSON.stringify([model, settings, shard]);
    const part = parts.get(key) ?? {
      model,
      settings,
      shards: shard ? [shard] : [],
      sources: [source.name],
      rows: [],
      scored: [],
      places: [],
      fileRows: row.file_rows,
      missingRows: 0,
    };
    parts.set(key, part);
    part.rows.push(figuresOnly ? scored : row);
    part.scored.push(scored);
    part.places.push(place);
    found.set(row.file_rows, (found.get(row.file_rows) ?? 0) + 1);
  }
  const all = withModelless([...parts.values()]);
  for (const part of all) {
    // Nothing says whose the missing rows of a file were, so they count against each of its models.
    const lacking = Number(part.fileRows) - found.get(part.fileRows)!;
    part.missingRows = source.missingRows ?? Math.max(lacking || 0, 0);
  }
  if (source.missingRows) all.slice(1).forEach((part) => (part.missingRows = 0));
  return all;
}

/** A failed request often names no model. Where there is only one, it was that one's. */
function withModelless(parts: Part[]): Part[] {
  const [named, nameless] = [parts.filter(({ model }) => model), parts.filter(({ model }) => !model)];
  return named.length === 1 ? [nameless.reduce(joined, named[0]!)] : parts;
}

function joined(one: Part, other: Part): Part {
  return {
    ...one,
    shards: [...one.shards, ...other.shards],
    sources: [...one.sources, ...other.sources],
    rows: one.rows.concat(other.rows),
    scored: one.scored.concat(other.scored),
    places: one.places.concat(other.places),
    missingRows: one.missingRows + other.missingRows,
  };
}

const isSame = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

const isCopy = (one: Part, other: Part): boolean =>
  isSame([one.model, one.settings, one.scored.length], [other.model, other.settings, other.scored.length]) &&
  one.scored.every((row, at) => isSame(row, other.scored[at]));

/** Parts of one run have the same model, grader and settings, and no task in common. */
function belongTogether(one: Part, other: Part): boolean {
  const [first, second] = [one, other].map(({ model, scored: [row] }) => [
    model,
    row!.grader,
    row!.model_hash,
  ]);
  if (one.model === undefined || !isSame(first, second)) return false;
  const ids = new Set(one.scored.map(({ item_id }) => item_id));
  if (other.scored.some(({ item_id }) => ids.has(item_id))) return false;
  const sharded = one.shards.length > 0 && other.shards.length > 0;
  const [a, b] = [one, other].map(
    ({ settings, shards: [shard] }) => settings && { ...settings, ...(sharded && { ...shard, index: 0 }) },
  );
  const differing = a && b ? changes(a, b) : [];
  if (differing.length === 0 || !sharded) return differing.length === 0;
  const shards = `${one.sources[0]} and ${other.sources[0]}`;
  throw new PushbackError("invalid_input", `${shards} are shards of different runs: ${differing.join("; ")}`);
}

/** The statistics decide what a valid run is. Halving finds the first row that makes this one invalid. */
async function summaryOf(
  { scored, places }: Part,
  options: { by?: string[]; missing: Missing },
): Promise<Summary> {
  try {
    return await summarize(scored, options);
  } catch (error) {
    let [sound, faulty, fault] = [0, scored.length, error];
    while (faulty - sound > 1) {
      const middle = (sound + faulty) >> 1;
      await summarize(scored.slice(0, middle)).then(
        () => (sound = middle),
        (found: unknown) => ([faulty, fault] = [middle, found]),
      );
    }
    throw located(places[sound]!, fault);
  }
}
