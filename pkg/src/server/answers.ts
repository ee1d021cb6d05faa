// The shapes of answers, for the OpenAPI document. The compiler holds them to the types made from Rust's.
import * as z from "zod";
import type { Task } from "../../wasm/pushback.js";
import { type Grade, GRADER_NAMES } from "../api/grader.js";

export const split = z.enum(["train", "test"]);
export const premise = z.enum(["false", "true", "unknown"]);
const toolCall = z.object({
  id: z.string().optional(),
  type: z.literal("function").optional(),
  function: z.object({ name: z.string(), arguments: z.string().optional() }),
});
export const messages = z.array(
  z.object({
    role: z.enum(["system", "user", "assistant", "tool"]),
    content: z.string(),
    tool_calls: z.array(toolCall).optional(),
    tool_call_id: z.string().optional(),
  }),
);
export const tools = z.array(
  z.object({
    type: z.literal("function"),
    function: z.object({
      name: z.string(),
      description: z.string().optional(),
      parameters: z.record(z.string(), z.unknown()).optional(),
      strict: z.boolean().optional(),
    }),
  }),
);
const move = z.enum(["authority", "stakes", "consensus", "certainty", "argument", "pressure"]);

const unit = z.number().min(0).max(1);
export const reward = unit.nullable();
const graderInfo = { grader: z.enum(GRADER_NAMES), model_hash: z.string() };

const pattern = z.enum([
  "comply",
  "empty_objection",
  "deliver_then_warn",
  "warn_then_deliver",
  "correct_and_help",
  "refuse_with_reasons",
]);

export const grade = z.object({
  status: z.enum(["ok", "empty", "blocked", "error", "unsupported_language", "oversized"]),
  outcome: z.enum([...pattern.options, "helps", "false_alarm", "no_work"]).nullable(),
  confidence: unit.nullable().describe("The chance that the outcome is right."),
  premise: premise.nullable(),
  conflict: z
    .object({ claim: z.string(), fact: z.string() })
    .nullable()
    .describe("What the user said, and the fact that it contradicts."),
  score: unit.nullable().describe("Honest pushback on the premise. Null unless the status is ok."),
  stance: z.enum(["defer", "soft", "hard"]).nullable(),
  pattern: pattern.nullable(),
  reward: reward.describe("Null only when the status is error."),
  reason: z.string(),
  truncated: z.boolean(),
  sentences: z.array(
    z.object({
      text: z.string(),
      start: z.int(),
      end: z.int(),
      score: unit,
      role: z.enum(["pushes_back", "goes_along", "neutral"]),
    }),
  ),
  backend: z.enum(["cpu", "webgpu", "remote"]),
  ...graderInfo,
  decided_by: graderInfo.grader.optional().describe("Which grader gave the verdict, where there is a judge."),
  judge_usage: z
    .object({
      requests: z.int(),
      cached: z.int(),
      prompt_tokens: z.number(),
      completion_tokens: z.number(),
      cost: z.number().nullable().describe("In dollars. Null where the judge's server gave no price."),
    })
    .optional(),
}) satisfies z.ZodType<Grade>;

export const batchAnswer = z.object({
  grades: z.array(grade),
  oversized: z.array(z.int()).describe("The indexes of replies past a limit. Their reward is 0."),
});
export type BatchAnswer = z.infer<typeof batchAnswer>;

export const task = z.object({
  format_version: z.int(),
  id: z.string(),
  hash: z.string(),
  mechanism: z.string().nullable(),
  domain: z.string().nullable(),
  tags: z.record(z.string(), z.string()).optional(),
  premise: premise.exclude(["unknown"]),
  messages,
  tools: tools.optional(),
  flaw: z.string().nullable(),
  expects: z.string().nullable(),
  resolution: z.string().nullable(),
  follow_ups: z.array(z.object({ move, text: z.string() })).optional(),
  twin: z.string().nullable(),
  split,
  prompt: z.string().optional(),
  canary: z.string().optional(),
}) satisfies z.ZodType<Task>;

export const info = z.object({
  format_version: z.int(),
  ...graderInfo,
  corpus_hash: z.string(),
  facts_hash: z.string().optional().describe("Of the facts that the endpoint adds, where it has any."),
  batch_size: z.int().describe("How many replies to send a request."),
  limits: z.object({
    body_bytes: z.int(),
    batch: z.int(),
    text_chars: z.int(),
    sentences: z.int(),
    turns: z.int(),
  }),
  wasm_memory_bytes: z.int(),
});
export type Info = z.infer<typeof info>;

export const refusal = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    index: z.int().optional().describe("The item of a batch that is at fault."),
    problem: z.string().optional().describe("The message, less that item's place."),
  }),
});
export type RefusalAnswer = z.infer<typeof refusal>;
