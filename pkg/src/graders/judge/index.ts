// The `judge` grader: any OpenAI-compatible model, or a panel of them.
import type { JudgeInput, Sample } from "../../../wasm/pushback.js";
import { fieldsOf } from "../../api/sample.js";
import { openChat } from "../../chat/ask.js";
import { completionsUrl } from "../../chat/url.js";
import { checkInteger, located, PushbackError } from "../../errors.js";
import { withoutCredentials } from "../../http/secrets.js";
import type { ServiceOptions } from "../../http/service.js";
import { fingerprint } from "../../loading/download.js";
import { loadWasm } from "../../loading/wasm.js";
import type { Assessment, Assessor, GraderDefinition } from "../definition.js";
import { openMember } from "./member.js";
import { INSTRUCTIONS, promptFor } from "./prompt.js";
import { addUsage, NO_USAGE } from "./usage.js";

export interface JudgeOptions extends ServiceOptions {
  /** As the server names it. Several make a panel. */
  model: string | string[];
  /** The base URL of an OpenAI-compatible server. There is no default, so that nothing is sent unasked. */
  url: string;
  /** By default, a provider's own variable, and `PUSHBACK_JUDGE_KEY` for any other server. */
  key?: string;
  /** Beside another grader: the confidence under which a reply goes to the judge. 0.7 by default. */
  below?: number;
  /** Whether rulings are kept between runs. True by default. */
  cache?: boolean;
  /** Requests at once. 8 by default. */
  concurrency?: number;
}

export interface JudgeGraderOptions {
  /** With `grader: "judge"` it grades every reply, and with any other the unsure and the foreign ones. */
  judge?: JudgeOptions;
  onWarning?: (message: string) => void;
}

export const judge: GraderDefinition<JudgeGraderOptions> = {
  modelOptions: [],
  repliesPerThread: Infinity,
  isRemote: () => true,
  readsFacts: true,
  load,
};

const TEMPERATURE = 0;
const MOST_MODELS = 16;

function checked(options: JudgeOptions | undefined): JudgeOptions & { models: string[]; address: URL } {
  const named = [options?.model ?? []].flat();
  if (!options?.url || named.length === 0 || !named.every((name) => typeof name === "string" && name.trim()))
    throw new PushbackError("invalid_input", "a judge needs a model and a url");
  if (options.below !== undefined)
    throw new PushbackError("invalid_input", "the judge grader sees every reply, so it takes no below");
  // Sorted, so that a panel is the same in any order.
  const models = [...new Set(named.map((name) => name.trim()))].sort();
  checkInteger("the number of judges", models.length, 1, MOST_MODELS);
  try {
    return { ...options, models, address: completionsUrl(options.url) };
  } catch (error) {
    throw located("the judge's url", error);
  }
}

async function load({ judge: given, onWarning = console.warn }: JudgeGraderOptions): Promise<Assessor> {
  const { models, address, url, key, retries, timeoutMs, cache = true, concurrency = 8 } = checked(given);
  checkInteger("the judge's concurrency", concurrency, 1, 1024);
  // On first use, so that importing the library loads no dependency.
  const [wasm, { default: pLimit }] = await Promise.all([loadWasm(), import("p-limit")]);
  const scope = await fingerprint([withoutCredentials(address), TEMPERATURE, INSTRUCTIONS]);
  const inTurn = pLimit(concurrency);
  const closing = new AbortController();
  const members = models.map((model) => {
    const settings = { model, baseUrl: url, key, retries, timeoutMs, temperature: TEMPERATURE, onWarning };
    const chat = openChat(settings, "judge");
    return openMember({
      model,
      chat: (messages) => chat(messages, { signal: closing.signal }),
      cacheScope: cache ? scope : undefined,
      inTurn,
    });
  });

  async function assessOne(sample: Sample, input: JudgeInput | undefined): Promise<Assessment> {
    if (!input) return { ...wasm.judgeVerdict(sample, []), backend: "cpu" };
    const prompt = promptFor(input);
    const votes = await Promise.all(members.map((member) => member(prompt, sample)));
    const rulings = votes.flatMap(({ ruling }) => ruling ?? []);
    // What is left of a panel is another grader than the one that the hash names.
    const failure = votes.find(({ ruling }) => !ruling)?.failure;
    return {
      ...(failure ? wasm.errorVerdict(failure) : wasm.judgeVerdict(sample, rulings)),
      backend: "remote",
      judge_usage: votes.reduce((total, { usage }) => addUsage(total, usage), NO_USAGE),
    };
  }

  return {
    hash: `${models.join("+")}@${await fingerprint([scope, models])}`,
    async assess(samples, blame) {
      closing.signal.throwIfAborted();
      const read = (at: number): [Sample, JudgeInput | undefined] => {
        try {
          const sample = fieldsOf(samples[at]!);
          return [sample, wasm.judgeInput(sample)];
        } catch (error) {
          throw blame(at, error);
        }
      };
      // A bad input fails the call before any other is paid for. Not kept, since each may hold long facts.
      for (const at of samples.keys()) read(at);
      const assessments = new Array<Assessment>(samples.length);
      // The workers share one generator, so the first failure closes it for them all.
      const queue = (function* () {
        yield* samples.keys();
      })();
      const work = async (): Promise<void> => {
        for (const at of queue) assessments[at] = await assessOne(...read(at));
      };
      await Promise.all(Array.from({ length: concurrency }, work));
      return assessments;
    },
    dispose: () => closing.abort(new PushbackError("invalid_input", "this grader has been disposed of")),
  };
}
