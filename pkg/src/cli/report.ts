import { join } from "node:path";
import type { Comparison, Metric } from "../../wasm/pushback.js";
import type { Corpus } from "../api/corpus.js";
import { compare } from "../api/stats.js";
import { messageOf, PushbackError } from "../errors.js";
import { reportMarkdown } from "../formats/markdown.js";
import { comparisonTables, provenance } from "../formats/tables.js";
import { reportHtml } from "../report/html.js";
import { openCorpus } from "./corpus.js";
import { type BarFlags, holdToBar } from "./exit.js";
import { kindOf, writeJson, writeWhole } from "./files.js";
import { FILES } from "./run/manifest.js";
import { loadRuns, type ScoredRun } from "./runs.js";
import { note, print, printJson, printSummaries, printTables } from "./terminal.js";

export async function report(
  sources: string[],
  flags: BarFlags & { out?: string; corpus?: string; json?: boolean },
): Promise<void> {
  const out =
    flags.out ?? (sources.length === 1 && kindOf(sources[0]!) === "folder" ? sources[0]! : FILES.html);
  if (kindOf(out) === "file" && !/\.(html?|md)$/i.test(out))
    throw new PushbackError("invalid_input", `--out ${out} must be an .html or .md file, or a folder`);
  const { runs, corpus: recorded } = await loadRuns(sources);
  const corpus = await (flags.corpus
    ? openCorpus(flags.corpus)
    : openCorpus(recorded).catch(without("The report has no prompts")));
  const comparison =
    runs.length > 1
      ? await compare(runs, flags.metric).catch(without("The runs are not compared"))
      : undefined;

  if (/\.html?$/i.test(out)) await writeWhole(out, await reportHtml(runs, corpus));
  else if (/\.md$/i.test(out)) await writeWhole(out, reportMarkdown(runs, comparison));
  else await writeReports(out, runs, corpus, comparison);
  if (flags.json) printJson(figures(runs, comparison));
  else printSummaries(runs);
  note(`Wrote ${kindOf(out) === "folder" ? join(out, FILES.html) : out}.`);
  for (const { summary } of runs) holdToBar(summary, flags);
}

/** For a part of the report that the rest can do without. */
const without =
  (what: string) =>
  (error: unknown): undefined =>
    void note(`${what}: ${messageOf(error)}`);

/** One run's summary, or each run's with their comparison. */
function figures(runs: ScoredRun[], comparison?: Comparison): object {
  if (runs.length === 1) return runs[0]!.summary;
  return {
    format_version: 1,
    runs: runs.map(({ name, summary }) => ({ name, summary })),
    comparison: comparison ?? null,
  };
}

export async function writeReports(
  folder: string,
  runs: ScoredRun[],
  corpus?: Corpus,
  comparison?: Comparison,
): Promise<void> {
  await writeJson(join(folder, FILES.summary), figures(runs, comparison));
  await writeWhole(join(folder, FILES.markdown), reportMarkdown(runs, comparison));
  await writeWhole(join(folder, FILES.html), await reportHtml(runs, corpus));
}

export async function compareRuns(
  sources: string[],
  flags: { metric: Metric; json?: boolean },
): Promise<void> {
  const { runs } = await loadRuns(sources);
  if (runs.length < 2)
    throw new PushbackError(
      "invalid_input",
      "compare needs two runs or more, and shards of one count as one",
    );
  const comparison = await compare(runs, flags.metric);
  if (flags.json) return printJson(comparison);
  printTables(comparisonTables(comparison));
  print(`Made with ${provenance(comparison)}.`);
}
