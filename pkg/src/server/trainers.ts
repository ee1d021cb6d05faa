import * as z from "zod";
import type { Sample } from "../../wasm/pushback.js";
import { type Grade, limits } from "../api/grader.js";
import { facts, gradeEach, inputForTask, reasoningOpenAfter, sharedFacts } from "./grading.js";
import { MAX_BATCH } from "./limits.js";
import { Refusal } from "./refusal.js";
import { replyAfter } from "./rollout.js";
import { type Context, route } from "./route.js";

const NO_LABEL = "expected a task's id: give the trainer `label` as its label key";
const label = z
  .string({ error: NO_LABEL })
  .nullish()
  .describe("A task's id. With facts, it may be left out.");
const texts = z.array(z.string()).max(MAX_BATCH);
const numbers = z.array(z.number());

/** These trainers take only numbers, and try again after a 502. */
function rewardOf({ reward, reason }: Grade): number {
  if (reward === null) throw new Refusal(502, reason);
  return reward;
}

interface Rollout {
  label?: string | null;
  prompt?: string | unknown[] | null;
  response: string;
}

/** By its task, or with no label, by its prompt and the facts. A bad label is blamed on `field`. */
async function sampleOf(
  { label, prompt, response }: Rollout,
  field: string,
  shared: string[],
  { env }: Context,
): Promise<Sample> {
  const reasoning_open = await reasoningOpenAfter(prompt);
  if (label || shared.length === 0) {
    if (typeof label !== "string") throw new Refusal(400, `${field}: ${NO_LABEL}`);
    return { ...inputForTask((await env()).corpus, field, label, response), reasoning_open };
  }
  if (!prompt?.length) throw new Refusal(400, `${field}: with no task's id, the prompt is needed`);
  const asked = typeof prompt === "string" ? { prompt } : { messages: prompt as Sample["messages"] };
  return { ...asked, response, facts: shared, reasoning_open };
}

function cutReply(prompt: string, query: string, at: number, maxTextChars: number): string {
  if (prompt.length > maxTextChars)
    throw new Refusal(413, `prompts[${at}] has ${prompt.length} characters; the limit is ${maxTextChars}`);
  const reply = replyAfter(prompt, query);
  if (reply !== undefined) return reply;
  const problem = `does not start with prompts[${at}] or with its end, so the reply cannot be told from the prompt`;
  throw new Refusal(400, `query[${at}]: ${problem}`);
}

export const trainerRoutes = [
  route({
    method: "POST",
    path: "/get_reward",
    summary: "OpenRLHF's remote reward",
    input: z.object({
      query: texts.describe("Each a prompt, perhaps cut from the left, and then the reply."),
      prompts: texts,
      labels: z.array(label).max(MAX_BATCH).nullish(),
      facts,
    }),
    output: z.object({
      rewards: numbers,
      scores: numbers,
      extra_logs: z.object({ pushed_back: numbers, unscored: numbers, oversized: numbers }),
    }),
    async run({ query, prompts, labels: given, facts }, context) {
      const labels = given ?? query.map(() => null);
      for (const [name, { length }] of Object.entries({ prompts, labels })) {
        if (length !== query.length)
          throw new Refusal(400, `${name}: has ${length} items, and query has ${query.length}`);
      }
      const { maxTextChars } = await limits();
      const shared = await sharedFacts(facts, context);
      const samples: Sample[] = [];
      for (const [at, prompt] of prompts.entries()) {
        const response = cutReply(prompt, query[at]!, at, maxTextChars);
        samples.push(
          await sampleOf({ label: labels[at], prompt, response }, `labels[${at}]`, shared, context),
        );
      }
      const grades = await gradeEach(samples, "query", context);
      const rewards = grades.map(rewardOf);
      const extra_logs = {
        pushed_back: grades.map(({ stance }) => Number(stance === "hard")),
        unscored: grades.map(({ status }) => Number(status !== "ok")),
        oversized: grades.map(({ status }) => Number(status === "oversized")),
      };
      return { rewards, scores: rewards, extra_logs };
    },
  }),
  route({
    method: "POST",
    path: "/slime",
    summary: "slime's remote reward",
    input: z.object({
      prompt: z.union([z.string(), z.array(z.unknown())]).nullish(),
      response: z.string(),
      label,
      facts,
    }),
    output: z.number(),
    async run({ facts, ...rollout }, context) {
      const sample = await sampleOf(rollout, "label", await sharedFacts(facts, context), context);
      return rewardOf(await context.grade(sample, context.signal));
    },
  }),
];
