import type { Reading, Request, Verdict } from "../../wasm/pushback.js";
import { fieldsOf } from "../api/sample.js";
import type { Backend, Engine, ModelInput } from "../embedding/engine.js";
import { PushbackError } from "../errors.js";
import type { Assessor, LoadedGrader } from "./definition.js";

/** Enough to keep a GPU busy, and few enough that memory does not grow with the batch. */
const TOKENS_A_CALL = 2048;
const TOKENS_A_TEXT = 4;
const MOST_READINGS = 64;

const total = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size, 0);
/** A text is answered with one vector, and token ids with one each. */
const vectorsFor = (request: ModelInput[]): number =>
  total(request.map((input) => (typeof input === "string" ? 1 : input.length)));
const costOf = (request: ModelInput[]): number =>
  vectorsFor(request) * (typeof request[0] === "string" ? TOKENS_A_TEXT : 1);

interface Waiting {
  at: number;
  reading: Reading;
  request: Request;
}

export function assessorOf({ core, engine, hash }: LoadedGrader): Assessor {
  let disposed = false;
  return {
    hash,
    assess(samples, blame) {
      const start = (at: number): Reading => {
        if (disposed) throw new PushbackError("invalid_input", "this grader has been disposed of");
        try {
          return core.read(fieldsOf(samples[at]!));
        } catch (error) {
          throw blame(at, error);
        }
      };
      return drive(samples.length, start, engine);
    },
    dispose() {
      if (disposed) return;
      disposed = true;
      core.free();
      engine?.dispose();
    },
  };
}

/** Starts `count` readings, and answers the requests of several at a time until each has its verdict. */
async function drive(
  count: number,
  start: (at: number) => Reading,
  engine: Engine<ModelInput> | undefined,
): Promise<(Verdict & { backend: Backend })[]> {
  const verdicts = new Array<Verdict & { backend: Backend }>(count);
  const open = new Set<Reading>();
  let waiting: Waiting[] = [];

  function follow(at: number, reading: Reading, backend: Backend): void {
    open.add(reading);
    const request = reading.request();
    if (request && engine) return void waiting.push({ at, reading, request });
    verdicts[at] = { ...reading.verdict(), backend };
    open.delete(reading);
    reading.free();
  }
  const hasRoom = (): boolean =>
    waiting.length < MOST_READINGS && total(waiting.map(({ request }) => costOf(request))) < TOKENS_A_CALL;

  try {
    for (let next = 0; next < count || waiting.length > 0;) {
      for (; next < count && hasRoom(); next++) follow(next, start(next), "cpu");
      if (!engine || waiting.length === 0) continue;
      // Replies to one prompt ask the same of their facts.
      const alike = new Map<string, Waiting[]>();
      for (const one of waiting) {
        const key = JSON.stringify(one.request);
        alike.set(key, [...(alike.get(key) ?? []), one]);
      }
      waiting = [];
      const inputs = [...alike.values()].flatMap(([first]): ModelInput[] => first!.request);
      const { vectors, backend } = await engine.run(inputs);
      const width = vectors.length / vectorsFor(inputs);
      let offset = 0;
      for (const askers of alike.values()) {
        const answer = vectors.subarray(offset, (offset += vectorsFor(askers[0]!.request) * width));
        for (const { at, reading } of askers) {
          reading.answer(answer);
          follow(at, reading, backend);
        }
      }
    }
    return verdicts;
  } finally {
    for (const reading of open) reading.free();
  }
}
