import { createHash, hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { PushbackError } from "../errors.js";
import { flaggedTable } from "../formats/flagged.js";
import type { Row } from "../importers/row.js";
import type { Entry } from "../pipeline/entries.js";
import { flaggedReplies } from "../pipeline/flagged.js";
import { groupRuns } from "../pipeline/group.js";
import { scoredReply } from "../pipeline/score.js";
import { csvLines } from "./csv.js";
import { EXIT } from "./exit.js";
import { kindOf, numbered, writeJsonLines, writeWhole } from "./files.js";
import { applyGate, type GateFlags, isGated } from "./gate.js";
import { checkOutput, isSameFile } from "./output.js";
import { openPending, type Pending } from "./pending.js";
import { checkReplaceable, inputMark } from "./replace.js";
import { lockFolder } from "./run/lock.js";
import { FILES } from "./run/manifest.js";
import { figuresOf, originOfFile } from "./runs.js";
import { openInput, type ScoringFlags, scratchFolder, startScoring } from "./scoring.js";
import { note, printJson, printJsonLines, printSummaries, printTables } from "./terminal.js";

interface Flags extends ScoringFlags, GateFlags {
  out?: string;
  by?: string[];
}

/** A summary needs every row's figures at once, so past this it is made only on request. */
const MOST_SUMMARISED = 50_000;

export async function score(file: string, flags: Flags): Promise<void> {
  const input = await openInput(file, FILES.responses, flags);
  const out = flags.out ?? besideInput(input.path);
  const piped = out === "-" || out === "/dev/stdout";
  if (/\.(tsv|xlsx?|parquet|gz)$/i.test(out))
    throw new PushbackError("invalid_input", `--out ${out}: name a .jsonl or .csv file`);
  const ownScores =
    basename(out) === FILES.scores && isSameFile(input.path, join(dirname(out), FILES.responses));
  if (!piped)
    await checkOutput(out, [input.path, flags.corpus, flags.endpoints, ...(flags.facts ?? [])], ownScores);

  const content = createHash("sha256");
  const check = ({ place, row }: Entry): void => void content.update(JSON.stringify([place, row]));
  const { total, grader, settings, graded } = await startScoring(input, flags, { check });
  const contentHash = content.digest("hex");
  const stored = !piped && kindOf(out) !== "stream";
  const mark = stored ? inputMark(input.path, out, contentHash) : undefined;
  if (mark) await checkReplaceable(out, { input: input.path, mark, grader: grader.info, named: !!flags.out });
  const key = hash("sha256", JSON.stringify([contentHash, settings, mark]));
  const pending = await (stored ? pendingBeside(out, key) : openPending(join(scratchFolder(), "rows"), key));
  if (pending.done > 0 && !flags.quiet) note(`Resuming after ${pending.done} of ${total} rows.`);

  let at = pending.done;
  for await (const each of graded(pending.done)) {
    const row = numbered(
      { ...scoredReply(each), read_from: withoutFolder(each.place, input.path), read_from_hash: mark },
      at++,
      total,
    );
    pending.add(row);
    if (piped) await printJsonLines([row]);
  }
  if (!piped)
    await (/\.csv$/i.test(out)
      ? writeWhole(out, csvLines(pending.rows))
      : writeJsonLines(out, pending.rows()));
  if (!piped && !flags.quiet) note(`Wrote ${total} scored rows to ${out}.`);

  const flagged = await flaggedReplies(notingErrors(pending.rows()));
  const shown = !piped && (flags.json || !flags.quiet);
  const summarised = isGated(flags) || (shown && (flags.json || flags.by || total <= MOST_SUMMARISED));
  const source = { name: basename(file), rows: pending.rows(), ...(await originOfFile(input.path, total)) };
  const runs = summarised ? await groupRuns([source], { by: flags.by, figuresOnly: true }) : [];
  pending.remove();
  if (shown && flags.json) printJson({ ...figuresOf(runs), flagged_replies: flagged });
  else if (shown && summarised) printSummaries(runs, [flaggedTable(flagged)]);
  else if (shown) printTables([flaggedTable(flagged)]);
  if (stored && !flags.quiet && flagged.length > 0 && !/\.csv$/i.test(out))
    note(`To read the flagged conversations whole: pushback report ${out}`);
  await applyGate(runs, flags);
}

function besideInput(path: string): string {
  if (path === "-" || path.startsWith("hf:")) return "-";
  const stem = basename(path).replace(/\.\w+(\.gz)?$/i, "");
  return join(
    dirname(path),
    `${stem.includes("responses") ? stem.replace("responses", "scores") : `${stem}.scores`}.jsonl`,
  );
}

/** Scores are passed round, and should not say where their author keeps files. */
function withoutFolder(place: string, input: string): string {
  const start = place.indexOf(basename(input), dirname(input) === "." ? 0 : dirname(input).length);
  return input === "-" || input.startsWith("hf:") ? place : place.slice(Math.max(start, 0));
}

async function pendingBeside(out: string, key: string): Promise<Pending> {
  mkdirSync(dirname(out), { recursive: true });
  await lockFolder(dirname(out), basename(out));
  return openPending(`${out}.pending`, key);
}

/** Passes the rows on, and at their end says how many have no grade. */
async function* notingErrors(rows: AsyncIterable<Row>): AsyncGenerator<Row> {
  let [errors, first] = [0, ""];
  for await (const row of rows) {
    if (row.reward === null && errors++ === 0)
      first = `${String(row.read_from)}: ${String(row.failure ?? row.reason)}`;
    yield row;
  }
  if (errors === 0) return;
  note(`${errors} ${errors === 1 ? "row is" : "rows are"} in error, with no reward. The first is ${first}`);
  process.exitCode = EXIT.incomplete;
}
