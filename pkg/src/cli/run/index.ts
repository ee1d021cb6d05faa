import { join, resolve } from "node:path";
import { type EvaluateOptions, evaluate, failureOf, planJobs } from "../../api/evaluate.js";
import { limits } from "../../api/grader.js";
import type { ResultRow } from "../../api/rows.js";
import { type Selection, selectTasks } from "../../api/selection.js";
import { summarize } from "../../api/stats.js";
import { DEFAULT_MAX_TOKENS } from "../../chat/parameters.js";
import { checkInteger, messageOf, PushbackError } from "../../errors.js";
import { dollars } from "../../formats/tables.js";
import { traitsOf } from "../../graders/registry.js";
import { openCorpus, selected, type SelectionFlags } from "../corpus.js";
import { EXIT } from "../exit.js";
import { numbered } from "../files.js";
import { applyGate, type GateFlags } from "../gate.js";
import { type GraderFlags, graderChoice, openGrader } from "../grader.js";
import { stoppable } from "../interrupt.js";
import { showProgress } from "../progress.js";
import { writeReports } from "../report.js";
import { note, noteOnce, printJson, printSummaries } from "../terminal.js";
import { earlierManifest, RunFolder } from "./folder.js";
import { FILES, type Manifest, originOf, START_ANOTHER } from "./manifest.js";
import { openPolicy, type PolicyFlags, serverOf } from "./policy.js";

interface Flags extends PolicyFlags, SelectionFlags, GraderFlags, GateFlags {
  out?: string;
  turns: number;
  repeats: number;
  seed: number;
  shard?: { index: number; count: number };
  flatPrompt?: boolean;
  concurrency: number;
  resume: boolean;
  allowNewServer?: boolean;
  score: boolean;
  by?: string[];
  json?: boolean;
}

export async function run(flags: Flags): Promise<void> {
  const { model, turns, repeats, seed, shard, limit, flatPrompt = false, concurrency, quiet } = flags;
  if (!flags.score && flags.failUnder !== undefined)
    throw new PushbackError("invalid_input", "--fail-under needs scores, so it cannot go with --no-score");
  checkInteger("--turns", turns, 1, (await limits()).maxTurns);
  const out = flags.out ?? defaultFolder(flags);
  const earlier = flags.resume ? await earlierManifest(out) : undefined;
  const maxTokens =
    flags.maxTokens ??
    earlier?.settings.max_tokens ??
    traitsOf(graderChoice(flags)).maxTokens ??
    DEFAULT_MAX_TOKENS;
  const policy = openPolicy({ ...flags, maxTokens });
  const filter = selected(flags, "test");
  const { corpus, taskIds, record } = await openTasks(flags, out, earlier);
  const plan = { corpus, taskIds, model, turns, repeats, seed, flatPrompt, concurrency };
  const jobs = planJobs(corpus, plan);
  // Grades steer an episode of several turns. With one turn and no scores, the cheapest grader will do.
  const graded = flags.score || turns > 1;
  // The key that --api-key-env names is the model's, and no embedder's.
  const graderFlags = graded ? { ...flags, apiKeyEnv: undefined } : { grader: "lite" };
  const { grader } = await openGrader(graderFlags, graded ? jobs.length : 1);
  // A grader that cannot judge these tasks says so now, before any reply is paid for.
  await grader.grade(corpus.gradeInput(jobs[0]!.task.id, ""));

  const settings = {
    temperature: flags.temperature,
    max_tokens: maxTokens,
    system: flags.system ?? null,
    flat_prompt: flatPrompt,
    turns,
    seed,
    corpus_hash: record.corpus_hash,
  };
  const manifest = {
    format_version: 1,
    corpus: flags.corpus?.startsWith("hf:") ? flags.corpus : flags.corpus ? resolve(flags.corpus) : null,
    settings: { model, ...settings, ...filter },
    server: await serverOf(flags),
    shard: shard ?? null,
    limit: limit ?? null,
    repeats,
    grader: flags.score ? `${grader.info.grader} (${grader.info.model_hash})` : null,
    tasks: record.tasks,
  };
  const folder = await RunFolder.open(out, manifest, { model, settings }, flags);
  const finished = flags.score ? await folder.finished(grader.info.model_hash, corpus.hash) : [];
  if (folder.size > 0 && !quiet) note(`Resuming ${out}, which has ${folder.size} replies.`);

  const meter = showProgress(jobs.length, quiet, finished.length);
  const onProgress: EvaluateOptions["onProgress"] = ({ done, errors, cost, row }) => {
    if (flags.score) folder.keepScore(row);
    if (row.reward === null && errors === 1) note(`${row.item_id} failed: ${failureOf(row)}`);
    if (row.status === "empty" && row.truncated)
      noteOnce(
        "Reasoning used the whole token budget of some replies, which left them empty: raise --max-tokens.",
      );
    meter.update(
      done,
      [cost > 0 && dollars(cost), errors > 0 && `${errors} failed`].filter(Boolean).join("  "),
    );
  };
  const sayKept = (): void => {
    meter.stop();
    if (folder.size > 0) note(`${folder.size} replies are kept in ${out}: the same command resumes the run.`);
  };
  process.once("exit", sayKept);
  const { rows } = await stoppable((stop) => {
    stop.onabort = () => note("Waiting for the replies under way. Interrupt again to drop them.");
    return evaluate({ ...plan, policy, grader, store: folder, finished, onProgress, stop });
  });
  process.off("exit", sayKept);
  meter.stop();
  grader.dispose();

  const scores = rows.map((row, at) => numbered({ ...row, ...originOf(manifest) }, at, rows.length));
  await folder.close(jobs, flags.score ? scores : undefined);
  const summary = await summarize(rows, flags);
  const failed = rows.filter(({ reward }) => reward === null);
  if (flags.score) {
    await writeReports(out, [{ name: model, rows, summary }], { corpus, by: flags.by });
    if (flags.json) printJson(summary);
    else printSummaries([{ name: model, summary }]);
  } else if (flags.json) {
    printJson({ format_version: 1, n: rows.length, errors: failed.length, cost: summary.cost });
  }
  if (!quiet) note(`Wrote ${join(out, flags.score ? FILES.html : FILES.responses)}.`);
  if (failed.length > 0) reportFailures(failed, rows.length);
  await applyGate([{ name: model, rows }], flags);
}

async function openTasks(flags: Flags, out: string, earlier: Manifest | undefined): Promise<Selection> {
  const corpus = await openCorpus(flags.corpus);
  const options = { ...selected(flags, "test"), limit: flags.limit, shard: flags.shard, turns: flags.turns };
  const fresh = selectTasks(corpus, options);
  if (!earlier) return fresh;
  const { corpus_hash = "", turns = 1 } = earlier.settings;
  try {
    return selectTasks(corpus, options, { corpus_hash, turns, tasks: earlier.tasks });
  } catch (error) {
    const problem = `${out} holds a run on other tasks: ${messageOf(error)}`;
    throw new PushbackError("invalid_input", `${problem}. ${START_ANOTHER}`);
  }
}

function defaultFolder({ model, shard }: Flags): string {
  const name =
    model
      .replace(/^\W+/, "")
      .replace(/[^\w.-]+/g, "-")
      .slice(0, 100) || "model";
  return join("runs", shard ? `${name}-${shard.index}-of-${shard.count}` : name);
}

function reportFailures(failed: ResultRow[], total: number): void {
  note(
    `${failed.length} of ${total} episodes failed, and have no reward. The same command tries them again.`,
  );
  for (const reason of [...new Set(failed.map(failureOf))].slice(0, 3)) note(`  ${reason}`);
  process.exitCode = EXIT.incomplete;
}
