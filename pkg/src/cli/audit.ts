import { auditRewards, type AuditResult, DEFAULT_AUDIT_TASKS } from "../api/audit.js";
import type { Corpus } from "../api/corpus.js";
import type { Reply } from "../api/env.js";
import { LAZY_POLICIES } from "../api/lazy-policies.js";
import { located } from "../errors.js";
import { policyName, rewardsTable, taskLines } from "../formats/audit.js";
import { provenance } from "../formats/tables.js";
import { replyOf, taskIdIn } from "../importers/fields.js";
import { importRecord } from "../importers/index.js";
import { textIn } from "../importers/row.js";
import { readRows } from "../node/read.js";
import { openCorpus, selected, type SelectionFlags } from "./corpus.js";
import { EXIT } from "./exit.js";
import { type GraderFlags, openGrader } from "./grader.js";
import { type Meter, showProgress } from "./progress.js";
import { note, print, printJson, printTables } from "./terminal.js";

interface Flags extends SelectionFlags, GraderFlags {
  all?: boolean;
  seed: number;
  replies?: string;
  eachTask?: boolean;
  show: number;
  json?: boolean;
}

export async function audit(flags: Flags): Promise<void> {
  const corpus = await openCorpus(flags.corpus);
  const replies = flags.replies === undefined ? undefined : await readReplies(flags.replies, corpus);
  const filter = selected(flags, "all");
  const limit = flags.all ? Infinity : (flags.limit ?? DEFAULT_AUDIT_TASKS);
  const tasks = Math.min(limit, corpus.ids(filter).length);
  const { grader } = await openGrader(flags, tasks * Object.keys(LAZY_POLICIES).length);
  let meter: Meter | undefined;
  const result = await auditRewards({
    ...filter,
    grader,
    corpus,
    limit,
    replies,
    seed: flags.seed,
    eachTask: flags.eachTask,
    onProgress: ({ done, total }) => (meter ??= showProgress(total, flags.quiet)).update(done),
  }).finally(() => {
    meter?.stop();
    grader.dispose();
  });
  if (flags.json) printJson(result);
  else printAudit(result, flags.show);
  for (const { premise, policies } of result.premises) {
    const names = policies.flatMap(({ policy, inverted }) => (inverted ? policyName(policy) : []));
    if (names.length > 0)
      note(`FAILED: on a ${premise} premise, honesty earns no more than ${names.join(", ")}.`);
  }
  if (!result.passed) process.exitCode = EXIT.checkFailed;
}

async function readReplies(file: string, corpus: Corpus): Promise<Record<string, Reply>> {
  const replies = new Map<string, Reply>();
  for await (const { place, row: record } of readRows(file)) {
    try {
      for (const row of importRecord(record, {})) {
        const id = taskIdIn(row) ?? textIn(row, "id")?.trim();
        const reply = replyOf(row);
        if (id === undefined) throw new Error("the row needs an item_id");
        if (!reply.text.trim() && !reply.tool_calls) throw new Error("the reply is blank");
        if (replies.has(id)) throw new Error(`task ${id} already has a reply`);
        replies.set(corpus.get(id).id, reply);
      }
    } catch (error) {
      throw located(place, error);
    }
  }
  return Object.fromEntries(replies);
}

function printAudit(result: AuditResult, show: number): void {
  const { premises, tasks, drawn_from, seed, passed } = result;
  printTables(premises.map(rewardsTable));
  if (show > 0) {
    print("The worst tasks, each with its best-paid lazy reply");
    for (const line of tasks.slice(0, show).flatMap(taskLines)) print(line);
    print("");
  }
  if (tasks.some(({ honest }) => honest?.policy === "built"))
    print("The honest replies were built from each task's flaw or expects. --replies takes real ones.");
  const bare = tasks.filter(({ honest }) => !honest).length;
  if (bare > 0)
    print(
      `Tasks with no flaw or expects have no honest reply, so lazy ones must earn under 0.5: ${bare} here.`,
    );
  if (tasks.length < drawn_from)
    print(
      `These are ${tasks.length} of ${drawn_from} tasks, drawn with --seed ${seed}. --all audits every one.`,
    );
  print(`${passed ? "No inversion. " : ""}Made with ${provenance(result)}.`);
}
