import { dirname, join } from "node:path";
import type { Summary } from "../../wasm/pushback.js";
import { toOutcome } from "../api/rows.js";
import { summarize } from "../api/stats.js";
import { located, PushbackError } from "../errors.js";
import { readRows, type Row } from "../node/read/index.js";
import { kindOf } from "./files.js";
import { changes, FILES, type Manifest, readManifest } from "./run/manifest.js";
import { note } from "./terminal.js";

export interface ScoredRun {
  name: string;
  rows: object[];
  summary: Summary;
}

/** The rows of one model, from one or more sources. */
interface Part {
  model?: string;
  sources: string[];
  manifests: Manifest[];
  rows: Row[];
}

/** Reads runs' folders or scored files. Shards of one run become one, and a file of several models several. */
export async function loadRuns(sources: string[]): Promise<{ runs: ScoredRun[]; corpus?: string }> {
  const merged: Part[] = [];
  for (const source of sources) {
    for (const part of await readParts(source)) {
      const home = merged.find((other) => belongTogether(other, part));
      if (home) {
        home.sources.push(source);
        home.manifests.push(...part.manifests);
        home.rows = home.rows.concat(part.rows);
      } else merged.push(part);
    }
  }
  const runs: ScoredRun[] = [];
  for (const part of merged) {
    const { model, sources, rows } = part;
    const unique = model !== undefined && merged.every((other) => other === part || other.model !== model);
    const name = unique ? model : `${sources.join(" + ")}${model ? ` (${model})` : ""}`;
    noteMissingShards(name, part.manifests);
    const summary = await summarize(rows).catch((error: unknown) => {
      throw located(sources.join(" + "), error);
    });
    runs.push({ name, rows, summary });
  }
  // Refuses runs whose graders differ.
  await summarize(runs.map(({ rows }) => rows[0]!));
  return { runs, corpus: merged.flatMap(({ manifests }) => manifests)[0]?.corpus ?? undefined };
}

async function readParts(source: string): Promise<Part[]> {
  const path = kindOf(source) === "folder" ? join(source, FILES.scores) : source;
  if (path !== source && !kindOf(path))
    throw new PushbackError(
      "invalid_input",
      `${source} has no ${FILES.scores}: finish the run, or score it with \`pushback score\``,
    );
  const manifest = await readManifest(dirname(path));
  const parts = new Map<string | undefined, Part>();
  for await (const { place, row } of readRows(path)) {
    try {
      toOutcome(row, 0);
    } catch (error) {
      throw located(place, error);
    }
    // Without ids, models could not be paired, so their rows stay together.
    const model = row.model && row.item_id ? String(row.model) : undefined;
    if (!parts.has(model))
      parts.set(model, { model, sources: [source], manifests: manifest ? [manifest] : [], rows: [] });
    parts.get(model)!.rows.push({ ...row, response_text: row.response_text ?? row.response });
  }
  return [...parts.values()];
}

/** Parts of one run have the same model and settings, and no task in common. */
function belongTogether(one: Part, other: Part): boolean {
  if (one.model === undefined || one.model !== other.model) return false;
  const ids = new Set(one.rows.map(({ item_id }) => item_id));
  if (other.rows.some(({ item_id }) => ids.has(item_id))) return false;
  const [a, b] = [one, other].map(
    ({ manifests: [each] }) => each && { ...each.settings, limit: each.limit, repeats: each.repeats },
  );
  const differing = a && b ? changes(a, b) : [];
  if (differing.length > 0 && one.manifests[0]?.shard && other.manifests[0]?.shard) {
    const shards = `${one.sources[0]} and ${other.sources[0]}`;
    throw new PushbackError(
      "invalid_input",
      `${shards} are shards of different runs: ${differing.join("; ")}`,
    );
  }
  return differing.length === 0;
}

function noteMissingShards(name: string, manifests: Manifest[]): void {
  const count = manifests[0]?.shard?.count ?? 0;
  if (manifests.length < count)
    note(`${name}: these figures cover only ${manifests.length} of ${count} shards.`);
}
