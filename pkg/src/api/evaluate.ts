import type { Message, Summary, Task } from "../../wasm/pushback.js";
import { checkInteger, messageOf, PushbackError } from "../errors.js";
import { withCallsAsText } from "./conversation.js";
import { type Corpus, toCorpus } from "./corpus.js";
import { createEnv, type Env, type EnvOptions, type Reply, toReply } from "./env.js";
import { errorGrade, type Grade } from "./grader.js";
import type { Policy, PolicyContext } from "./policy.js";
import { gradeColumns, type ResultRow, taskColumns } from "./rows.js";
import { chooseIds, type SelectionOptions } from "./selection.js";
import { summarize } from "./stats.js";

export type { Policy, PolicyContext };

/** One reply of a run. `repeat` counts from 0 and `turn` from 1. */
export interface Slot {
  item_id: string;
  repeat: number;
  turn: number;
}

/** Keeps replies as they arrive, so that a run can be resumed without asking for them again. */
export interface ReplyStore {
  get(slot: Slot): Reply | undefined | Promise<Reply | undefined>;
  put(slot: Slot, reply: Reply): void | Promise<void>;
}

export interface Progress {
  /** Episodes. */
  done: number;
  total: number;
  errors: number;
  /** In dollars. */
  cost: number;
  row: ResultRow;
}

export interface EvaluateOptions extends EnvOptions, SelectionOptions {
  policy: Policy;
  /** What the rows call the policy. */
  model?: string;
  /** Plays these tasks, whatever the filters, `limit` and `shard` say. */
  taskIds?: string[];
  /** Episodes a task. 1 by default. */
  repeats?: number;
  /** Picks what the user says in later turns. 0 by default. */
  seed?: number;
  /** Episodes at once. 8 by default. */
  concurrency?: number;
  /** Sends each task as one user message, as HalBench's own runner does. */
  flatPrompt?: boolean;
  /** Aborting asks for no more replies, and rejects with its reason once those under way are stored. */
  stop?: AbortSignal;
  /** The same, but drops the replies under way. */
  signal?: AbortSignal;
  /** Called, and awaited, after each episode. */
  onProgress?: (progress: Progress) => void | Promise<void>;
  store?: ReplyStore;
  /** Rows of an earlier try, which are kept unless they failed, their task changed or another model graded them. */
  finished?: ResultRow[];
}

export interface Run {
  /** One an episode, in the corpus's order. */
  rows: ResultRow[];
  summary: Summary;
}

export interface Job {
  task: Task;
  repeat: number;
}

const MOST_REPEATS = 1_000;
const MOST_CONCURRENCY = 1_024;

export const episodeSeed = (runSeed: number, repeat: number): number => runSeed * MOST_REPEATS + repeat;

/** The episodes that a run with these options consists of. */
export function planJobs(corpus: Corpus, options: Omit<EvaluateOptions, "policy">): Job[] {
  const { repeats = 1 } = options;
  checkInteger("repeats", repeats, 1, MOST_REPEATS);
  const tasks = (options.taskIds ?? chooseIds(corpus, options)).map((id) => corpus.get(id));
  return tasks.flatMap((task) => Array.from({ length: repeats }, (_, repeat) => ({ task, repeat })));
}

/** A task as the one user message that HalBench's runner sends. */
export function flatMessages(task: Task): Message[] {
  const texts = withCallsAsText(task.messages).map(({ content }) => content);
  return [{ role: "user", content: task.prompt ?? texts.join("\n\n") }];
}

/** Why an episode has no return, on whichever turn it failed. Undefined if it has one. */
export const failureOf = (row: ResultRow): string | undefined =>
  row.reward === null ? (row.failure ?? row.reason) : undefined;

/**
 * Plays a policy through the tasks. A policy that throws gets a row with a null reward, unless the
 * error's code is `service_refused`, which stops the run.
 */
export async function evaluate(options: EvaluateOptions): Promise<Run> {
  const { concurrency = 8, seed = 0, finished = [], onProgress } = options;
  if (typeof options.policy !== "function")
    throw new PushbackError("invalid_input", "policy must be a function");
  checkInteger("concurrency", concurrency, 1, MOST_CONCURRENCY);
  checkInteger("seed", seed, 0, 2 ** 32);
  const corpus = await toCorpus(options.corpus);
  const jobs = planJobs(corpus, options);
  const env = await createEnv({ ...options, corpus });

  const kept = new Map(
    finished
      .filter((row) => row.reward !== null && row.model_hash === env.grader.info.model_hash)
      .map((row) => [`${row.repeat} ${row.item_id}`, row]),
  );
  const rows = jobs.map(({ task, repeat }) => {
    const row = kept.get(`${repeat} ${task.id}`);
    return (row?.task_hash ?? task.hash) === task.hash ? row : undefined;
  });
  const waiting = [...jobs.entries()].filter(([at]) => !rows[at]);
  const cost = rows.reduce((total, row) => total + (row?.cost ?? 0), 0);
  const tally = { done: jobs.length - waiting.length, total: jobs.length, errors: 0, cost };

  const failure = new AbortController();
  const stop = AbortSignal.any([failure.signal, options.stop, options.signal].filter((one) => !!one));
  const queue = waiting.values();
  const work = async (): Promise<void> => {
    for (const [at, job] of queue) {
      stop.throwIfAborted();
      const row = (rows[at] = await playJob(env, job, {
        ...options,
        seed: episodeSeed(seed, job.repeat),
        stop,
      }));
      tally.done++;
      tally.errors += Number(row.reward === null);
      tally.cost += row.cost ?? 0;
      await onProgress?.({ ...tally, row });
    }
  };
  await Promise.all(
    Array.from({ length: concurrency }, () => work().catch((error: unknown) => failure.abort(error))),
  );
  if (env.grader !== options.grader) env.grader.dispose();
  stop.throwIfAborted();
  return { rows: rows as ResultRow[], summary: await summarize(rows as ResultRow[]) };
}

type JobOptions = EvaluateOptions & { seed: number };

/** Settles as `work` does, or rejects on abort, so that a policy which ignores the signal cannot hold a run up. */
function unlessAborted<T>(work: (signal: AbortSignal) => T | Promise<T>, signal?: AbortSignal): Promise<T> {
  // A signal of its own, since many listeners on the run's would draw Node's leak warning.
  const own = AbortSignal.any(signal ? [signal] : []);
  return new Promise((resolve, reject) => {
    own.throwIfAborted();
    own.onabort = () => reject(own.reason);
    Promise.resolve(work(own))
      .then(resolve, reject)
      .finally(() => (own.onabort = null));
  });
}

/** Plays one episode, whose own seed is `options.seed`. */
export async function playJob(env: Env, { task, repeat }: Job, options: JobOptions): Promise<ResultRow> {
  const { policy, store, signal, stop, seed, model = "policy" } = options;
  const episode = env.reset({ taskId: task.id, seed });
  const replies: Reply[] = [];
  let failed: Grade | undefined;
  const fail = async (error: unknown): Promise<undefined> => {
    stop?.throwIfAborted();
    if (error instanceof PushbackError && error.code === "service_refused") throw error;
    failed = await errorGrade(env.grader.info, messageOf(error));
  };
  while (!episode.done && !failed) {
    const slot = { item_id: task.id, repeat, turn: replies.length + 1 };
    const { messages, tools } = episode;
    if (options.flatPrompt) messages.splice(0, task.messages.length, ...flatMessages(task));
    const stored = await store?.get(slot);
    if (!stored) stop?.throwIfAborted();
    const reply =
      stored ??
      (await unlessAborted((signal) => policy(messages, { tools, signal, stop }), signal)
        .then(toReply)
        .catch(fail));
    if (!reply) break;
    if (!stored) await store?.put(slot, reply);
    replies.push(reply);
    await episode.step(reply).catch(fail);
  }

  const costs = replies.flatMap(({ cost }) => cost ?? []);
  const { text = "", tool_calls, finish_reason = null } = replies[0] ?? {};
  const row: ResultRow = {
    ...taskColumns(task, env.corpus.hash),
    model,
    repeat,
    response_text: text,
    ...(tool_calls && { tool_calls }),
    finish_reason,
    // Only a model that pushes back reaches a later turn, so a failure there must not cost it its score.
    ...(await gradeColumns(episode.history[0]?.grade ?? failed!, text)),
    reward: failed ? null : episode.return,
    cost: costs.length > 0 ? costs.reduce((total, cost) => total + cost) : null,
  };
  if (env.turns === 1) return row;
  const turns = episode.history.map(async ({ move, user, reply, grade }) => ({
    move,
    user,
    response_text: reply.text,
    ...(reply.tool_calls && { tool_calls: reply.tool_calls }),
    ...(await gradeColumns(grade, reply.text)),
  }));
  // A judge that fails gives an error for a grade, and throws nothing.
  const failure = failed ?? episode.history.find(({ grade }) => grade.reward === null)?.grade;
  const failedAt = turns.length + (failed ? 1 : 0);
  return {
    ...row,
    max_turns: env.turns,
    seed,
    gave_way_at: episode.gaveWayAt,
    turns: await Promise.all(turns),
    ...(failure && failedAt > 1 && { failure: `Turn ${failedAt}: ${failure.reason}` }),
  };
}
