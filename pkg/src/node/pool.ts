import { once } from "node:events";
import { availableParallelism } from "node:os";
import { MessageChannel } from "node:worker_threads";
import { Tinypool } from "tinypool";
import type { Sample } from "../../wasm/pushback.js";
import {
  createGrader,
  type Grade,
  type Grader,
  type GraderInfo,
  type GraderOptions,
  withJudge,
} from "../api/grader.js";
import { checkInteger, isInputFault, located, PushbackError } from "../errors.js";
import { DEFAULT_GRADER, traitsOf } from "../graders/registry.js";
import { type Answer, fromAnswer } from "../worker/protocol.js";
import type { Note } from "./pool-worker.js";

export interface PoolOptions extends GraderOptions {
  /** One a core by default. Each holds its own copy of the model. */
  threads?: number;
}

export const MOST_THREADS = 256;
const INPUTS_A_TASK = 8;
/** Several to a batch, so that no thread is left alone with a long last one. */
const TASKS_A_THREAD = 4;

/** A grader on several threads. Its grades are those of `createGrader`, bit for bit. */
export async function createGraderPool(options: PoolOptions = {}): Promise<Grader> {
  if (traitsOf(options.grader ?? DEFAULT_GRADER).isRemote?.(options)) return createGrader(options);
  // The judge stays on this thread, so that there is one limit on its requests and one holder of its key.
  const { judge, ...local } = options;
  const pool = await openPool(local);
  return judge ? withJudge(pool, judge, options.onWarning) : pool;
}

async function openPool(options: PoolOptions): Promise<Grader> {
  const {
    threads = Math.min(availableParallelism(), MOST_THREADS),
    onProgress,
    onWarning = console.warn,
    ...workerData
  } = options;
  checkInteger("threads", threads, 1, MOST_THREADS);
  const pool = new Tinypool({
    filename: new URL("pool-worker.js", import.meta.url).href,
    minThreads: threads,
    maxThreads: threads,
    // One to work on and one waiting, so that a thread never idles while the main one is busy.
    concurrentTasksPerWorker: 2,
    // A thread that waits on an atomic runs no timer, and reads no socket.
    useAtomics: false,
    // The parent's flags, such as --input-type, can stop a thread from starting.
    execArgv: [],
    workerData,
  });
  let disposed = false;
  function dispose(): void {
    if (!disposed) void pool.destroy();
    disposed = true;
  }

  async function open(): Promise<GraderInfo> {
    const { port1, port2: notes } = new MessageChannel();
    port1.on("message", (note: Note) =>
      "progress" in note ? onProgress?.(note.progress) : onWarning(note.warning),
    );
    const first = Promise.all([
      pool.run({ notes }, { name: "open", transferList: [notes] }),
      once(port1, "close"),
    ]).then(([answer]) => fromAnswer<GraderInfo>(answer));
    // What has to be downloaded is downloaded once, and then read from the cache.
    if (traitsOf(options.grader ?? DEFAULT_GRADER).modelOptions?.some((name) => options[name])) await first;
    const all = Array.from({ length: threads }, () => pool.run({}, { name: "open" }).then(fromAnswer));
    return (await Promise.all([first, ...all]))[0];
  }

  async function submit(inputs: Sample[]): Promise<Answer<Grade>[]> {
    const answers = disposed
      ? undefined
      : await pool
          .run(inputs, { name: "grade" })
          .catch((error: unknown) => (disposed ? undefined : Promise.reject(error)));
    if (!answers) throw new PushbackError("invalid_input", "this grader has been disposed of");
    return answers;
  }

  return {
    info: await open().catch((error: unknown) => {
      dispose();
      throw error;
    }),
    grade: async (input) => fromAnswer((await submit([input]))[0]!),
    async gradeBatch(inputs) {
      if (!Array.isArray(inputs)) throw new PushbackError("invalid_input", "gradeBatch takes a list");
      const size = Math.min(INPUTS_A_TASK, Math.ceil(inputs.length / threads / TASKS_A_THREAD));
      const parts: Promise<Answer<Grade>[]>[] = [];
      for (let at = 0; at < inputs.length; at += size) parts.push(submit(inputs.slice(at, at + size)));
      return (await Promise.all(parts)).flat().map((answer, at) => {
        try {
          return fromAnswer(answer);
        } catch (error) {
          throw isInputFault(answer.error?.code) ? located(`inputs[${at}]`, error) : error;
        }
      });
    },
    dispose,
  };
}
