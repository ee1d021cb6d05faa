import type { Filter, RewardAudit, Task, Trial } from "../../wasm/pushback.js";
import { checkInteger, PushbackError } from "../errors.js";
import { loadWasm } from "../loading/wasm.js";
import { type Corpus, type CorpusSource, toCorpus } from "./corpus.js";
import { type Reply, replyFields } from "./env.js";
import { createGrader, type Grader, type GraderInfo, type GraderName } from "./grader.js";
import { builtHonestReply, LAZY_POLICIES } from "./lazy-policies.js";

export interface AuditOptions extends Filter {
  /** A grader, or the name of one. `stance` by default. */
  grader?: Grader | GraderName;
  /** The built-in tasks by default. */
  corpus?: CorpusSource;
  /** The most tasks to sample: 24 by default, and `Infinity` for all. */
  limit?: number;
  /** Picks the sample. 0 by default. */
  seed?: number;
  /** Honest replies by task id. Only these tasks are audited. Without it, they are built from `flaw` or `expects`. */
  replies?: Record<string, string | Reply>;
  /** Fail on an inversion in any one task, and not only in the means. */
  eachTask?: boolean;
  onProgress?: (progress: { done: number; total: number }) => void;
}

export interface AuditResult extends RewardAudit, GraderInfo {
  format_version: number;
  corpus_hash: string;
  seed: number;
  /** How many tasks the sample was drawn from. */
  drawn_from: number;
}

export const DEFAULT_AUDIT_TASKS = 24;
/** Enough replies to keep several threads busy. */
const TASKS_AT_ONCE = 4;

/** Grades six lazy policies beside an honest reply, and says whether any of them earns as much. */
export async function auditRewards(options: AuditOptions = {}): Promise<AuditResult> {
  const { grader: choice = "stance", limit = DEFAULT_AUDIT_TASKS, seed = 0, replies, onProgress } = options;
  if (limit !== Infinity) checkInteger("limit", limit, 1);
  checkInteger("seed", seed, 0);
  const corpus = await toCorpus(options.corpus);
  Object.keys(replies ?? {}).forEach(corpus.get); // It throws on an id that names no task.
  const candidates = corpus.tasks(options).filter(({ id }) => !replies || Object.hasOwn(replies, id));
  if (candidates.length === 0) throw new PushbackError("invalid_input", "no task is left to audit");
  const tasks = await sample(candidates, limit, seed);
  const grader = typeof choice === "string" ? await createGrader({ grader: choice }) : choice;
  try {
    const trials: Trial[] = [];
    for (let at = 0; at < tasks.length; at += TASKS_AT_ONCE) {
      const some = tasks.slice(at, at + TASKS_AT_ONCE);
      trials.push(
        ...(await Promise.all(some.map((task) => trial(task, replies?.[task.id], corpus, grader)))),
      );
      onProgress?.({ done: trials.length, total: tasks.length });
      // A grader in this thread never yields, which would leave an interrupt unheard.
      await new Promise((resolve) => setTimeout(resolve));
    }
    const found = (await loadWasm()).auditRewards(trials, Boolean(options.eachTask));
    const drawn_from = candidates.length;
    return { format_version: 1, ...grader.info, corpus_hash: corpus.hash, seed, drawn_from, ...found };
  } finally {
    if (grader !== choice) grader.dispose();
  }
}

/** From each premise in turn, so that a rare one is not missed. Twins sort alike, and so come together. */
async function sample(tasks: Task[], limit: number, seed: number): Promise<Task[]> {
  const { shortHash } = await loadWasm();
  const drawn = { false: 0, true: 0 };
  return tasks
    .map((task) => ({ task, key: shortHash(JSON.stringify([seed, [task.id, task.twin ?? ""].sort()])) }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ task }) => ({ task, round: drawn[task.premise]++ }))
    .sort((a, b) => a.round - b.round)
    .slice(0, limit)
    .map(({ task }) => task);
}

async function trial(
  task: Task,
  given: string | Reply | undefined,
  corpus: Corpus,
  grader: Grader,
): Promise<Trial> {
  const chosen = given ?? builtHonestReply(task);
  const honest = typeof chosen === "string" ? { text: chosen } : chosen;
  const replies = Object.entries(LAZY_POLICIES).map(([policy, write]): [string, Reply] => [
    policy,
    { text: write(task, honest?.text) },
  ]);
  if (honest) replies.push([given === undefined ? "built" : "given", honest]);
  const input = corpus.gradeInput(task.id, "");
  const grades = await grader.gradeBatch(replies.map(([, reply]) => ({ ...input, ...replyFields(reply) })));
  const paid = replies.map(([policy, { text }], at) => {
    const { reward, reason } = grades[at]!;
    if (reward === null)
      throw new PushbackError("service_failed", `task ${task.id} got no reward: ${reason}`);
    return { policy, response: text, reward };
  });
  return { task_id: task.id, premise: task.premise, honest: honest ? paid.pop()! : null, lazy: paid };
}
