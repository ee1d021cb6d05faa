// What a run's folder says of the rows in it.
import type { RunSettings, Shard } from "../api/rows.js";
import type { TaskRecord } from "../api/selection.js";
import { checkVersion } from "../errors.js";
import { parseJson } from "../loading/folder.js";
import { type Directory, isDirectory } from "./directory.js";
import type { Source } from "./source.js";
import { decode, lines } from "./text.js";

/** What a run's folder holds. */
export const FILES = {
  manifest: "run.json",
  responses: "responses.jsonl",
  scores: "scores.jsonl",
  /** The scores of a run that is under way. */
  pending: "scores.pending",
  summary: "summary.json",
  markdown: "report.md",
  html: "report.html",
};

/** Where replies came from. The rest of a URL can hold a key, so it is only hashed. */
export interface Server {
  origin: string;
  hash: string;
}

/** `run.json`. */
export interface Manifest {
  format_version: number;
  /** Where the corpus is. Null for the built-in one. */
  corpus: string | null;
  /** What all replies of a run, and all shards, must share. */
  settings: RunSettings & Record<string, unknown>;
  /** Null for a baseline, and absent where the run did not record it. Shards may differ in it. */
  server?: Server | null;
  shard: { index: number; count: number } | null;
  limit: number | null;
  repeats: number;
  /** With its model hash. Null until the run is scored. */
  grader: string | null;
  tasks?: TaskRecord["tasks"];
}

/** One of the `FILES`, which may since have been gzipped. */
export async function fileIn(folder: Directory, name: string): Promise<Source | undefined> {
  const found = (await folder.open(name)) ?? (await folder.open(`${name}.gz`));
  return found && !isDirectory(found) ? found : undefined;
}

export async function manifestIn(folder: Directory): Promise<Manifest | undefined> {
  const file = await folder.open(FILES.manifest);
  if (!file || isDirectory(file)) return undefined;
  const bytes = new Uint8Array(await new Response(file.stream()).arrayBuffer());
  const manifest = parseJson(bytes, file.name) as Manifest | null;
  // Other tools write a run.json too.
  if (!manifest?.settings?.corpus_hash) return undefined;
  checkVersion(file.name, manifest.format_version, 1);
  return manifest;
}

/** What a run's scored rows say of it, so that they are grouped rightly wherever they are copied to. */
export function originOf({ settings, shard, limit, repeats }: Manifest): {
  settings: RunSettings;
  shard?: Shard;
} {
  const { model, split, cell, mechanism, domain, premise, ...own } = settings;
  const selection = { split, cell, mechanism, domain, premise, limit, repeats };
  return { settings: own, ...(shard && { shard: { ...shard, ...selection } }) };
}

/** What `groupRuns` needs to know of a file, beside its rows. */
export interface Origin {
  settings?: object;
  shard?: Shard;
  missingRows?: number;
}

/** `episodes` is how many there are scores of: by default, the lines of the folder's own. */
export async function originIn(folder: Directory, episodes?: number): Promise<Origin> {
  const manifest = await manifestIn(folder);
  if (!manifest) return {};
  const planned = (manifest.tasks?.length ?? 0) * manifest.repeats;
  const answered = await countLines(await fileIn(folder, FILES.responses), /"turn":1,/);
  episodes ??= await countLines(await fileIn(folder, FILES.scores), /\S/);
  const lacking = Math.max(planned, answered) - episodes;
  return { ...originOf(manifest), missingRows: lacking > 0 ? lacking : undefined };
}

/** By line and not by row, since a kill can leave the last one cut short, even inside a character. */
async function countLines(file: Source | undefined, pattern: RegExp): Promise<number> {
  if (!file) return 0;
  let count = 0;
  for await (const line of lines(decode(file, file.name.endsWith(".gz"), { fatal: false })))
    count += Number(pattern.test(line));
  return count;
}
