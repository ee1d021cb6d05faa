// What `score`, `verify` and `validate` share: their flags, as a file to read and a grader to read it.
import { createReadStream, createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Corpus } from "../api/corpus.js";
import type { Grader } from "../api/grader.js";
import { located } from "../errors.js";
import { traitsOf } from "../graders/registry.js";
import type { ImportOptions } from "../importers/index.js";
import type { PlacedRow } from "../importers/row.js";
import { readRows } from "../node/read.js";
import type { Graded } from "../pipeline/grade.js";
import { type CheckOptions, checkRows } from "../pipeline/score.js";
import { openCorpus } from "./corpus.js";
import { readFacts } from "./facts.js";
import { kindOf } from "./files.js";
import { graderChoice, type GraderFlags, openGrader } from "./grader.js";
import { showProgress } from "./progress.js";
import { readManifest } from "./run/manifest.js";
import { note } from "./terminal.js";

export interface ScoringFlags extends GraderFlags, ImportOptions {
  corpus?: string;
  /** Files. */
  facts?: string[];
  concurrency: number;
  json?: boolean;
}

export interface Input {
  path: string;
  rows: AsyncIterable<PlacedRow>;
}

/** A run's folder stands for its file `inFolder`. A pipe is copied to disk, since input is read twice. */
export async function openInput(file: string, inFolder: string, { map }: ImportOptions): Promise<Input> {
  if (file !== "-" && kindOf(file) !== "stream") {
    const path = kindOf(file) === "folder" && kindOf(join(file, inFolder)) ? join(file, inFolder) : file;
    return { path, rows: readRows(path, { map }) };
  }
  const path = join(scratchFolder(), "input");
  const piped = file === "-" || file === "/dev/stdin";
  await pipeline(piped ? process.stdin : createReadStream(file), createWriteStream(path));
  return { path: "-", rows: readRows(path, { name: piped ? "stdin" : file, map }) };
}

/** Deleted when the process ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "pushback-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export interface Scoring {
  total: number;
  grader: Grader;
  corpus: Corpus;
  /** All that shapes the grades, other than the rows. */
  settings: object;
  /** Disposes of the grader at its end. The first `skip` rows are passed over. */
  graded(skip?: number): AsyncGenerator<Graded>;
}

export async function startScoring(
  input: Input,
  flags: ScoringFlags,
  hooks: Pick<CheckOptions, "check" | "adjust"> = {},
): Promise<Scoring> {
  const { map, eachTurn, premise } = flags;
  const source = flags.corpus ?? (await readManifest(dirname(input.path)))?.corpus ?? undefined;
  const corpus = await (source === undefined ? undefined : openCorpus(source))?.catch((error: unknown) => {
    throw flags.corpus ? error : located("the run's corpus, for which --corpus can stand in", error);
  });
  const facts = await readFacts(flags.facts ?? []);
  const cellSuffices = Boolean(traitsOf(graderChoice(flags)).cellSuffices);
  const checked = await checkRows(input.rows, {
    map,
    eachTurn,
    premise,
    corpus,
    facts,
    cellSuffices,
    onWarning: note,
    ...hooks,
  });
  const { total } = checked;
  const { grader, threads } = await openGrader(flags, total);
  if (facts.length > 0 && !traitsOf(grader.info.grader).readsFacts)
    note(`The ${grader.info.grader} grader does not read facts, so it finds no conflict.`);
  async function* graded(done = 0): AsyncGenerator<Graded> {
    const meter = showProgress(total, flags.quiet, done);
    try {
      for await (const each of checked.graded(grader, threads > 1 ? threads * 4 : flags.concurrency, done)) {
        meter.update(++done);
        yield each;
      }
    } finally {
      meter.stop();
      grader.dispose();
    }
  }
  return {
    total,
    grader,
    graded,
    corpus: checked.corpus,
    settings: { ...grader.info, corpus: checked.corpus.hash, facts, premise },
  };
}
