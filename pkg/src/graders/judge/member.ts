// One model of a panel: from a prompt to its ruling.
import type { Message, Ruling, Sample } from "../../../wasm/pushback.js";
import type { Chat } from "../../chat/ask.js";
import { messageOf, PushbackError } from "../../errors.js";
import { faultOf } from "../../http/service.js";
import { sha256 } from "../../loading/download.js";
import { loadWasm } from "../../loading/wasm.js";
import type { JudgeUsage } from "../definition.js";
import { storedRuling, storeRuling } from "./cache.js";
import { promptAgain } from "./prompt.js";
import { addUsage, NO_USAGE } from "./usage.js";

/** A ruling, or why there is none. */
export interface Vote {
  ruling?: Ruling;
  failure?: string;
  usage: JudgeUsage;
}

export type Member = (prompt: Message[], sample: Sample) => Promise<Vote>;

export interface MemberOptions {
  model: string;
  chat: Chat;
  /** All but the model and the prompt that decides a ruling. Undefined to keep none. */
  cacheScope: string | undefined;
  /** Runs work when the server has room for it. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

const TRIES = 2;
const FROM_CACHE: JudgeUsage = { ...NO_USAGE, cached: 1 };

export function openMember({ model, chat, cacheScope, inTurn }: MemberOptions): Member {
  async function ask(prompt: Message[], sample: Sample): Promise<Vote> {
    const { readRuling } = await loadWasm();
    let [usage, problem] = [NO_USAGE, ""];
    for (let tried = 0; tried < TRIES; tried++) {
      let reply;
      try {
        reply = await chat(problem ? promptAgain(prompt, problem) : prompt);
      } catch (error) {
        return { usage, failure: `The judge ${model} failed: ${unlessFatal(error, model)}` };
      }
      const { prompt_tokens, completion_tokens, cost = null } = reply;
      usage = addUsage(usage, {
        requests: 1,
        cached: 0,
        prompt_tokens: Number(prompt_tokens) || 0,
        completion_tokens: Number(completion_tokens) || 0,
        cost,
      });
      try {
        return { usage, ruling: readRuling(reply.text, sample) };
      } catch (error) {
        problem = reply.text.trim() ? messageOf(error) : "it is empty";
      }
    }
    return { usage, failure: `The answer of the judge ${model} could not be read: ${problem}.` };
  }

  async function recallOrAsk(key: string, prompt: Message[], sample: Sample): Promise<Vote> {
    const [stored, { readRuling }] = await Promise.all([storedRuling(key), loadWasm()]);
    try {
      if (stored) return { usage: FROM_CACHE, ruling: readRuling(stored, sample) };
    } catch {
      // A damaged entry is asked for again, and replaced.
    }
    const vote = await ask(prompt, sample);
    if (vote.ruling) await storeRuling(key, vote.ruling);
    return vote;
  }

  // Rollouts of one prompt are often the same, and arrive together.
  const underWay = new Map<string, Promise<Vote>>();
  return async (prompt, sample) => {
    if (cacheScope === undefined) return inTurn(() => ask(prompt, sample));
    const key = await sha256(JSON.stringify([cacheScope, model, prompt]));
    const shared = underWay.get(key);
    if (shared) return shared.then((vote) => ({ ...vote, usage: vote.ruling ? FROM_CACHE : NO_USAGE }));
    const vote = inTurn(() => recallOrAsk(key, prompt, sample)).finally(() => underWay.delete(key));
    underWay.set(key, vote);
    return vote;
  };
}

/** The message of a failure that is one request's. One that every other request would meet too is thrown. */
function unlessFatal(error: unknown, model: string): string {
  if (!(error instanceof PushbackError)) throw error;
  if (error.code === "service_refused" || faultOf(error)?.kind === "unreachable")
    throw new PushbackError("service_refused", `the judge ${model}: ${error.message}`);
  if (error.code !== "service_failed") throw error;
  return error.message;
}
