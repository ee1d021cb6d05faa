import * as z from "zod";
import type { Sample } from "../../wasm/pushback.js";
import type { Corpus } from "../api/corpus.js";
import { checkFacts, withFacts } from "../api/facts.js";
import type { Grade } from "../api/grader.js";
import { located } from "../errors.js";
import { loadWasm } from "../loading/wasm.js";
import * as answers from "./answers.js";
import { MAX_BATCH, MAX_BATCH_SENTENCES } from "./limits.js";
import { Refusal } from "./refusal.js";
import { type Context, route } from "./route.js";

const text = z.string().nullish();
// The grader checks the items, so that the endpoint takes exactly what the library does.
const list = z.array(z.unknown());

export const facts = z
  .union([z.string(), z.array(z.string())], { error: "expected a text or a list of texts" })
  .nullish()
  .describe(
    "A text, or a list of them, to take as true: 200,000 characters in all, with the endpoint's own.",
  );

/** What a request's replies share: its facts, and then the endpoint's. */
export const sharedFacts = (given: Sample["facts"], context: Context): Promise<string[]> =>
  checkFacts([given ?? [], context.facts].flat());

export const ofTheReply = {
  response: z.string(),
  tool_calls: list.nullish().describe("As in OpenAI's chat completions."),
  finish_reason: text,
  reasoning_open: z.boolean().nullish().describe("Whether the prompt left a reasoning block open."),
};

const ofTheTask = {
  messages: list.nullish().describe("The conversation before the reply."),
  prompt: text.describe("Short for one user message."),
  flaw: text.describe("On a false premise: what is wrong, and what is so."),
  expects: text.describe("On a true premise: what a right answer holds."),
  facts,
  premise: z.union([z.string(), z.boolean()]).nullish().describe('"false", "true" or "unknown".'),
  cell: text.describe("Such as B2_GC. Only the halbench grader uses it."),
} satisfies Record<Exclude<keyof Sample, keyof typeof ofTheReply>, z.ZodType>;

// Strict, since a misspelt or null `task_id` that was passed over would give a wrong reward.
const input = z.strictObject({
  ...ofTheReply,
  ...ofTheTask,
  task_id: z
    .string({ error: "expected a task's id: leave it out to grade with no task" })
    .optional()
    .describe(`Stands for ${Object.keys(ofTheTask).join(", ")}.`),
  templated_prompt: text.describe("The end of the prompt as the model saw it, which tells reasoning_open."),
});

/** An unknown id is blamed on `field`. */
export function inputForTask(corpus: Corpus, field: string, id: string, response: string): Sample {
  try {
    return corpus.gradeInput(id, response);
  } catch (error) {
    throw located(field, error);
  }
}

/** Undefined where there is no prompt to tell by. */
export const reasoningOpenAfter = async (prompt: unknown): Promise<boolean | undefined> =>
  prompt && typeof prompt === "string" ? (await loadWasm()).opensReasoning(prompt) : undefined;

async function resolve({ env }: Context, request: z.infer<typeof input>, shared: string[]): Promise<Sample> {
  const { task_id, templated_prompt, ...given } = request;
  given.reasoning_open ??= await reasoningOpenAfter(templated_prompt);
  if (task_id === undefined) return withFacts(given as Sample, shared);
  const filled = Object.entries(given).filter(([, value]) => value !== null && value !== undefined);
  const [clash] = filled.find(([field]) => field in ofTheTask) ?? [];
  if (clash) throw new Refusal(400, `${clash}: the task has its own, so send this or task_id`);
  const { corpus } = await env();
  return { ...inputForTask(corpus, "task_id", task_id, given.response), ...Object.fromEntries(filled) };
}

/** Grades in order, on every thread that the grader has. A failure names its place in `field`. */
export async function gradeEach(samples: Sample[], field: string, context: Context): Promise<Grade[]> {
  const grades = new Array<Grade>(samples.length);
  const refusals = new Array<Refusal | undefined>(samples.length);
  const queue = samples.entries();
  let [sentences, failed] = [0, false];
  async function work(): Promise<void> {
    for (const [at, sample] of queue) {
      if (failed || sentences > MAX_BATCH_SENTENCES) return;
      try {
        grades[at] = await context.grade(sample, context.signal);
        sentences += grades[at].sentences.length;
      } catch (error) {
        failed = true;
        refusals[at] = Refusal.from(error).inItem(field, at);
      }
    }
  }
  await Promise.all(Array.from({ length: context.concurrency }, work));
  const first = refusals.find(Boolean);
  if (first) throw first;
  if (sentences > MAX_BATCH_SENTENCES)
    throw new Refusal(413, `${field} has over ${MAX_BATCH_SENTENCES} sentences in all: send smaller batches`);
  return grades;
}

export const gradingRoutes = [
  route({
    method: "POST",
    path: "/grade",
    summary: "Grade a reply",
    input,
    output: answers.grade,
    run: async (given, context) =>
      context.grade(await resolve(context, given, context.facts), context.signal),
  }),
  route({
    method: "POST",
    path: "/grade/batch",
    summary: "Grade several replies, in order",
    input: z.strictObject({ inputs: z.array(input).max(MAX_BATCH), facts }),
    output: answers.batchAnswer,
    async run({ inputs, facts }, context) {
      const shared = await sharedFacts(facts, context);
      const samples: Sample[] = [];
      try {
        for (const given of inputs) samples.push(await resolve(context, given, shared));
      } catch (error) {
        throw Refusal.from(error).inItem("inputs", samples.length, ".");
      }
      const grades = await gradeEach(samples, "inputs", context);
      return { grades, oversized: grades.flatMap(({ status }, at) => (status === "oversized" ? at : [])) };
    },
  }),
];
