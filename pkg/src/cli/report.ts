import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Comparison, Estimate } from "../../wasm/pushback.js";
import type { Corpus } from "../api/corpus.js";
import { compare, type NamedRows } from "../api/stats.js";
import { messageOf, PushbackError } from "../errors.js";
import { flaggedTable } from "../formats/flagged.js";
import { reportMarkdown } from "../formats/markdown.js";
import { CHARTS, reportCharts } from "../formats/svg.js";
import type { NamedSummary } from "../formats/tables.js";
import type { Row } from "../importers/row.js";
import { type Flagged, flaggedReplies } from "../pipeline/flagged.js";
import { reportHtml, type ReportOptions } from "../report/html.js";
import { openCorpus } from "./corpus.js";
import { csvLines } from "./csv.js";
import { kindOf, writeJson, writeWhole } from "./files.js";
import { applyGate, type GateFlags } from "./gate.js";
import { checkOutput, isSameFile } from "./output.js";
import { FILES, readManifest } from "./run/manifest.js";
import { figuresOf, loadRuns } from "./runs.js";
import { note, printJson, printSummaries } from "./terminal.js";

interface Flags extends GateFlags {
  out?: string;
  corpus?: string;
  by?: string[];
  json?: boolean;
}

type Run = NamedRows & NamedSummary;

export async function report(sources: string[], flags: Flags): Promise<void> {
  const out =
    flags.out ?? (sources.length === 1 && kindOf(sources[0]!) === "folder" ? sources[0]! : FILES.html);
  const ending =
    kindOf(out) === "folder" ? undefined : /\.(html?|md|csv|svg)$/i.exec(out)?.[1]?.toLowerCase();
  await checkPlace(out, ending, sources, flags.corpus);
  const { by } = flags;
  const { runs, corpora } = await loadRuns(sources, { by });
  const corpus = await (flags.corpus ? openCorpus(flags.corpus) : recordedCorpora(runs, corpora));
  const flagged = await flaggedIn(runs);
  const comparison =
    runs.length > 1
      ? await compare(runs, flags.metric).catch(without("The runs are not compared"))
      : undefined;

  if (ending === "md") await writeWhole(out, reportMarkdown(runs, comparison, flagged));
  else if (ending === "csv")
    await writeWhole(
      out,
      csvLines(() => runs.flatMap(figureRows)),
    );
  else if (ending === "svg") await writeWhole(out, reportCharts(runs).leaderboard!);
  else if (ending) await writeWhole(out, await reportHtml(runs, { corpus, by }));
  else await writeReports(out, runs, { corpus, by }, comparison);
  if (flags.json) printJson(figuresOf(runs, comparison));
  else printSummaries(runs, [flaggedTable(flagged)]);
  note(`Wrote ${ending ? out : join(out, FILES.html)}.`);
  await applyGate(runs, flags);
}

const flaggedIn = (runs: Run[]): Promise<Flagged[]> => flaggedReplies(runs.flatMap(({ rows }) => rows));

/** They are needed only for rows that do not say what their task was. */
async function recordedCorpora(runs: Run[], sources: string[]): Promise<Corpus[]> {
  if (runs.every(({ rows }) => rows.every((row) => "task_text" in row))) return [];
  const opened = sources.map((source) => openCorpus(source).catch(without("The report lacks some prompts")));
  return (await Promise.all(opened)).filter((corpus) => corpus !== undefined);
}

/** A run's own reports are written again only from that run. */
async function checkPlace(
  out: string,
  ending: string | undefined,
  sources: string[],
  corpus?: string,
): Promise<void> {
  const folder = ending ? dirname(out) : out;
  const own = sources.every((source) =>
    [folder, join(folder, FILES.scores)].some((path) => isSameFile(source, path)),
  );
  if (ending) return checkOutput(out, [...sources, corpus], own);
  if (kindOf(out) === "file" || /\.(jsonl?|tsv|png|pdf|xlsx)$/i.test(basename(out)))
    throw new PushbackError(
      "invalid_input",
      `--out ${out} must be an .html, .md, .csv or .svg file, or a folder`,
    );
  if (!own && (await readManifest(out)))
    throw new PushbackError(
      "invalid_input",
      `--out ${out} is a run's folder, with its own report: name another`,
    );
}

/** For a part of the report that the rest can do without. */
const without =
  (what: string) =>
  (error: unknown): undefined =>
    void note(`${what}: ${messageOf(error)}`);

/** A row for the whole run, and one for each value of each tag that was asked for. */
function figureRows({ name, summary }: NamedSummary): Row[] {
  const groups = Object.entries(summary.by_tag).flatMap(([tag, values]) =>
    Object.entries(values).map(([value, figures]) => ({ tag, value, figures })),
  );
  const cells = (measure: string, estimate: Estimate | null): [string, unknown][] =>
    (["mean", "low", "high", "n"] as const).map((part) => [
      part === "mean" ? measure : `${measure}_${part}`,
      estimate?.[part],
    ]);
  const { n, unscored, missing, grader, model_hash } = summary;
  return [{ tag: null, value: null, figures: summary }, ...groups].map(({ tag, value, figures }) => ({
    run: name,
    tag,
    value,
    ...Object.fromEntries(
      (["score", "false_alarms", "reward"] as const).flatMap((measure) => cells(measure, figures[measure])),
    ),
    ...(tag === null && { rows: n, unscored, missing: missing.rows }),
    grader,
    model_hash,
  }));
}

export async function writeReports(
  folder: string,
  runs: Run[],
  options: ReportOptions,
  comparison?: Comparison,
): Promise<void> {
  await writeJson(join(folder, FILES.summary), figuresOf(runs, comparison));
  await writeWhole(join(folder, FILES.markdown), reportMarkdown(runs, comparison, await flaggedIn(runs)));
  await writeWhole(join(folder, FILES.html), await reportHtml(runs, options));
  const charts = reportCharts(runs);
  for (const name of CHARTS) {
    const [path, chart] = [join(folder, "charts", `${name}.svg`), charts[name]];
    if (chart) await writeWhole(path, chart);
    else rmSync(path, { force: true });
  }
}
