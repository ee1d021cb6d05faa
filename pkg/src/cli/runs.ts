// Runs' folders and scored files, as the runs that they hold.
import { basename, dirname } from "node:path";
import type { Comparison } from "../../wasm/pushback.js";
import { summarize } from "../api/stats.js";
import { PushbackError } from "../errors.js";
import type { NamedSummary } from "../formats/tables.js";
import { directoryAt, openPath, readRows } from "../node/read.js";
import { type GroupOptions, groupRuns, type RunSource, type ScoredRun } from "../pipeline/group.js";
import { isDirectory } from "../read/directory.js";
import { findInputs, isRunsRows } from "../read/inputs.js";
import { FILES, type Origin, originIn } from "../read/run-folder.js";
import { note } from "./terminal.js";

/** `corpora` are where the runs that say so had their tasks from. */
export async function loadRuns(
  names: string[],
  options: GroupOptions,
): Promise<{ runs: ScoredRun[]; corpora: string[] }> {
  const sources: RunSource[] = [];
  const corpora = new Set<string>();
  for (const name of names) {
    const found = name.startsWith("hf:") ? undefined : await openPath(name);
    if (!found) {
      sources.push({ name, rows: readRows(name) });
      continue;
    }
    for (const input of await findInputs(found, { parent: directoryAt(dirname(name)), onWarning: note })) {
      if (isDirectory(found) && !(await input.isScored()))
        throw new PushbackError(
          "invalid_input",
          `${input.name} has no ${FILES.scores}: finish the run, or score it with \`pushback score\``,
        );
      if (input.corpus) corpora.add(input.corpus);
      sources.push({ name: input.name, rows: input.rows, ...(await input.origin()) });
    }
  }
  const runs = await groupRuns(sources, options);
  // Refuses runs whose graders differ.
  await summarize(runs.map(({ rows }) => rows[0]!));
  for (const { name, rows, missing } of runs) {
    if (missing.shards.length > 0)
      note(`${name}: these figures leave out shard ${missing.shards.join(", ")}.`);
    if (missing.rows > 0)
      note(`${name}: these figures cover ${rows.length} rows, and ${missing.rows} more have no score.`);
  }
  return { runs, corpora: [...corpora] };
}

/** What the folder knows of a run's replies or scores, of which the file has so many `episodes`. */
export async function originOfFile(path: string, episodes: number): Promise<Origin> {
  return isRunsRows(basename(path)) ? originIn(directoryAt(dirname(path)), episodes) : {};
}

/** One run's summary, or each run's with their comparison. */
export function figuresOf(runs: readonly NamedSummary[], comparison?: Comparison): object {
  if (runs.length === 1) return runs[0]!.summary;
  return {
    format_version: 1,
    runs: runs.map(({ name, summary }) => ({ name, summary })),
    comparison: comparison ?? null,
  };
}
