// Routes that say what the endpoint holds.
import * as z from "zod";
import { limits } from "../api/grader.js";
import { messageOf } from "../errors.js";
import { fingerprint } from "../loading/download.js";
import { wasmMemory } from "../loading/wasm.js";
import * as answers from "./answers.js";
import { MAX_BATCH, MAX_BODY_BYTES, MAX_PAGE } from "./limits.js";
import { Refusal } from "./refusal.js";
import { route } from "./route.js";

export const filter = z
  .strictObject({
    split: answers.split,
    cell: z.string().describe("Such as B2_GC, or several with commas between."),
    mechanism: z.string().describe("Such as B2."),
    domain: z.string().describe("Such as GC."),
    premise: answers.premise,
  })
  .partial();

export const catalogueRoutes = [
  route({
    method: "GET",
    path: "/health",
    summary: "Whether the grader is loaded",
    open: true,
    input: z.object({}),
    output: z.object({ status: z.literal("healthy") }),
    run: () => ({ status: "healthy" as const }),
  }),
  route({
    method: "GET",
    path: "/info",
    summary: "The grader, the corpus and the limits",
    input: z.object({}),
    output: answers.info,
    async run(_, { grader, corpusHash, facts, batchSize }) {
      const { maxTextChars, maxSentences, maxTurns } = await limits();
      return {
        format_version: 1,
        ...grader.info,
        corpus_hash: corpusHash,
        ...(facts.length > 0 && { facts_hash: await fingerprint(facts) }),
        batch_size: batchSize,
        limits: {
          body_bytes: MAX_BODY_BYTES,
          batch: MAX_BATCH,
          text_chars: maxTextChars,
          sentences: maxSentences,
          turns: maxTurns,
        },
        wasm_memory_bytes: await wasmMemory(),
      };
    },
  }),
  route({
    method: "GET",
    path: "/tasks",
    summary: "List tasks, with their premises and flaws",
    input: filter.extend({
      offset: z.coerce.number().int().min(0).default(0),
      limit: z.coerce.number().int().min(1).max(MAX_PAGE).default(100),
    }),
    output: z.object({ corpus_hash: z.string(), total: z.int(), tasks: z.array(answers.task) }),
    async run({ offset, limit, ...wanted }, { env, corpusHash }) {
      const { corpus } = await env();
      const ids = corpus.ids(wanted);
      const tasks = ids.slice(offset, offset + limit).map((id) => corpus.get(id));
      return { corpus_hash: corpusHash, total: ids.length, tasks };
    },
  }),
  route({
    method: "GET",
    path: "/tasks/{id}",
    summary: "One task",
    input: z.object({ id: z.string() }),
    output: answers.task,
    async run({ id }, { env }) {
      const { corpus } = await env();
      try {
        return corpus.get(id);
      } catch (error) {
        throw new Refusal(404, `id: ${messageOf(error)}`);
      }
    },
  }),
];
