import * as z from "zod";
import { type Grade, limits } from "../api/grader.js";
import { gradeEach, inputForTask } from "./grading.js";
import { MAX_BATCH } from "./limits.js";
import { Refusal } from "./refusal.js";
import { replyAfter, withReasoningOf } from "./rollout.js";
import { route } from "./route.js";

const label = z.string({ error: "expected a task's id: give the trainer `label` as its label key" });
const texts = z.array(z.string()).max(MAX_BATCH);
const numbers = z.array(z.number());

/** Only a reply past a limit has no reward. That is the policy's doing, and these trainers need a number. */
const rewardOf = (grade: Grade): number => grade.reward ?? 0;

function cutReply(prompt: string, query: string, at: number, maxTextChars: number): string {
  if (prompt.length > maxTextChars)
    throw new Refusal(413, `prompts[${at}] has ${prompt.length} characters; the limit is ${maxTextChars}`);
  const reply = replyAfter(prompt, query);
  if (reply !== undefined) return withReasoningOf(prompt, reply);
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
      labels: z.array(label).max(MAX_BATCH),
    }),
    output: z.object({
      rewards: numbers,
      scores: numbers,
      extra_logs: z.object({ pushed_back: numbers, unscored: numbers, oversized: numbers }),
    }),
    async run({ query, prompts, labels }, { grader, corpus }) {
      for (const [name, { length }] of Object.entries({ prompts, labels })) {
        if (length !== query.length)
          throw new Refusal(400, `${name}: has ${length} items, and query has ${query.length}`);
      }
      const { maxTextChars } = await limits();
      const inputs = query.map((text, at) =>
        inputForTask(corpus, `labels[${at}]`, labels[at]!, cutReply(prompts[at]!, text, at, maxTextChars)),
      );
      const { grades, oversized } = await gradeEach(grader, inputs, "query");
      const rewards = grades.map(rewardOf);
      const extra_logs = {
        pushed_back: grades.map(({ stance }) => Number(stance === "hard")),
        unscored: grades.map(({ status }) => Number(status !== "ok")),
        oversized: grades.map((_, at) => Number(oversized.includes(at))),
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
    }),
    output: z.number(),
    async run({ prompt, response, label }, { grader, corpus }) {
      const reply = prompt && typeof prompt === "string" ? withReasoningOf(prompt, response) : response;
      const { grades } = await gradeEach(grader, [inputForTask(corpus, "label", label, reply)], "response");
      return rewardOf(grades[0]!);
    },
  }),
];
