import type { Sample } from "../../wasm/pushback.js";
import { type CorpusSource, toCorpus } from "../api/corpus.js";
import { createEnv, type Env, type EnvOptions } from "../api/env.js";
import { checkFacts, checkReadsFacts } from "../api/facts.js";
import { createGrader, type Grade, type Grader, type GraderName, limits } from "../api/grader.js";
import { checkInteger, messageOf } from "../errors.js";
import { BUILT_IN_HASH } from "../loading/tasks.js";
import { MAX_BATCH } from "./limits.js";
import { Refusal } from "./refusal.js";
import { Slots } from "./slots.js";

export interface ServiceOptions extends Pick<EnvOptions, "turns" | "split"> {
  /** A grader, its name, or a function that makes it when it is first needed. `stance` by default. */
  grader?: Grader | GraderName | (() => Promise<Grader>);
  /** The built-in tasks by default. */
  corpus?: CorpusSource;
  /** To take as true, beside a request's own, wherever it names no task. */
  facts?: string | string[];
  /** How many replies clients are told to send a request. 16 by default. */
  batchSize?: number;
}

/** What routes work with. */
export interface Service {
  /** The built-in tasks load only when this is first called, so an endpoint that only grades loads none. */
  env(): Promise<Env>;
  grader: Grader;
  corpusHash: string;
  /** The endpoint's own. */
  facts: string[];
  batchSize: number;
  /** How many of one request's replies to grade at once. */
  concurrency: number;
  /** Does no work once `signal` says that the client has left. */
  grade(sample: Sample, signal?: AbortSignal): Promise<Grade>;
}

/** Shares a grader's threads among requests. */
export interface Queue {
  <T>(work: () => Promise<T>): Promise<T>;
  readonly concurrency: number;
}

const LOAD_PATIENCE_MS = 60_000;

/** Loads once, however many requests ask at the same time. After a failure, the next one tries again. */
export function loader(options: ServiceOptions, queue?: Queue): () => Promise<Service> {
  const { batchSize = 16, turns, split } = options;
  checkInteger("batchSize", batchSize, 1, MAX_BATCH);
  const slot = new Slots(1, LOAD_PATIENCE_MS);
  let service: Service | undefined;

  async function open(): Promise<Service> {
    if (turns !== undefined) checkInteger("turns", turns, 1, (await limits()).maxTurns);
    const corpus = options.corpus && (await toCorpus(options.corpus));
    const facts = await checkFacts(options.facts);
    const given = typeof options.grader === "function" ? await options.grader() : options.grader;
    const grader = typeof given === "object" ? given : await createGrader({ grader: given });
    if (facts.length > 0) checkReadsFacts(grader.info);
    let loaded: Env | undefined;
    const env = async (): Promise<Env> => (loaded ??= await createEnv({ grader, corpus, turns, split }));
    if (corpus) await env(); // A split that it lacks is refused now.
    const grade: Service["grade"] = (sample, signal) => {
      const work = async (): Promise<Grade> => {
        if (signal?.aborted) throw new Refusal(408, "the client left before its replies were graded");
        return grader.grade(sample);
      };
      return queue ? queue(work) : work();
    };
    const corpusHash = corpus?.hash ?? BUILT_IN_HASH;
    return { env, grader, corpusHash, facts, batchSize, concurrency: queue?.concurrency ?? 1, grade };
  }

  return async () => {
    if (service) return service;
    const holder = {};
    await slot.hold(holder);
    try {
      return (service ??= await open());
    } catch (error) {
      throw new Refusal(503, `the endpoint could not load: ${messageOf(error)}`);
    } finally {
      slot.release(holder);
    }
  };
}
