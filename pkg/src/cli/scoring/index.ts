// What `score`, `verify` and `validate` share: a file of replies in, their grades out.
import { createReadStream, createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Premise } from "../../../wasm/pushback.js";
import { type Grader, limits } from "../../api/grader.js";
import { located } from "../../errors.js";
import { type PlacedRow, readRows, type Row } from "../../node/read/index.js";
import { openCorpus } from "../corpus.js";
import { kindOf } from "../files.js";
import { type GraderFlags, openGrader } from "../grader.js";
import { showProgress } from "../progress.js";
import { readManifest } from "../run/manifest.js";
import { note, noteOnce } from "../terminal.js";
import { type Graded, gradeUnits } from "./grade.js";
import { resolver } from "./resolve.js";
import { joinTurns, toUnit, type Unit } from "./units.js";

export interface ScoringFlags extends GraderFlags {
  corpus?: string;
  premise?: Premise;
  concurrency: number;
  json?: boolean;
}

export interface Input {
  path: string;
  rows(): AsyncGenerator<PlacedRow>;
}

/** A run's folder stands for its file `inFolder`. A pipe is copied to disk, since input is read twice. */
export async function openInput(file: string, inFolder: string): Promise<Input> {
  if (file !== "-" && kindOf(file) !== "stream") {
    const path = kindOf(file) === "folder" && kindOf(join(file, inFolder)) ? join(file, inFolder) : file;
    return { path, rows: () => readRows(path) };
  }
  const folder = mkdtempSync(join(tmpdir(), "pushback-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const path = join(folder, "input");
  const piped = file === "-" || file === "/dev/stdin";
  await pipeline(piped ? process.stdin : createReadStream(file), createWriteStream(path));
  return { path: "-", rows: () => readRows(path, piped ? "stdin" : file) };
}

export interface ScoringHooks {
  /** Throws on a row that the command cannot use. */
  check?(row: Row): void;
  /** Changes what the grader is shown. */
  adjust?(unit: Unit): Unit;
}

/** Reads the whole input once to count and check it, so that a bad row is found before any is graded. */
export async function openScoring(
  input: Input,
  flags: ScoringFlags,
  { check, adjust = (unit) => unit }: ScoringHooks = {},
): Promise<{ total: number; grader: Grader; graded(): AsyncGenerator<Graded> }> {
  const source = flags.corpus ?? (await readManifest(dirname(input.path)))?.corpus ?? undefined;
  const corpus = await openCorpus(source).catch((error: unknown) => {
    throw flags.corpus ? error : located("the run's corpus, for which --corpus can stand in", error);
  });
  const cellSuffices = flags.grader
    ? flags.grader === "halbench"
    : Boolean(flags.embedder ?? flags.endpoints);
  const resolve = resolver(corpus, { named: source !== undefined, cellSuffices, premise: flags.premise });
  const options = { resolve, ...(await limits()) };

  const sizes = new Map<string, number>();
  let single = 0;
  let blank: string | undefined;
  for await (const { place, row } of input.rows()) {
    const { partOf, subject, replies, failure } = toUnit({ place, row }, options);
    // A spreadsheet's row of totals or units looks just like silence.
    if (!subject.task && !failure && replies[0]?.text === "") blank ??= place;
    if (partOf === undefined) single++;
    else sizes.set(partOf, (sizes.get(partOf) ?? 0) + 1);
    const madeOn = row.corpus_hash ?? (row.settings as Row | undefined)?.corpus_hash;
    if (subject.task && madeOn && madeOn !== corpus.hash)
      noteOnce(`These replies answer corpus ${String(madeOn)}, but are graded against ${corpus.hash}.`);
    try {
      check?.(row);
    } catch (error) {
      throw located(place, error);
    }
  }

  if (blank) note(`Rows with a blank reply, such as ${blank}, count as silence and earn 0.`);
  const total = single + sizes.size;
  const { grader, threads } = await openGrader(flags, total);
  async function* units(): AsyncGenerator<Unit> {
    for await (const unit of joinTurns(input.rows(), sizes, options)) yield adjust(unit);
  }
  async function* graded(): AsyncGenerator<Graded> {
    const meter = showProgress(total, flags.quiet);
    let done = 0;
    try {
      for await (const each of gradeUnits(
        units(),
        grader,
        corpus,
        threads > 1 ? threads * 4 : flags.concurrency,
      )) {
        meter.update(++done);
        yield each;
      }
    } finally {
      meter.stop();
      grader.dispose();
    }
  }
  return { total, grader, graded };
}
