// The `./model.js` of the examples: a mock, which reasons before it replies.
import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { replyTo } from "./replies.js";

/** @param {{ content: string }[]} messages */
export const answer = async (messages) => replyTo(messages.at(-1)?.content ?? "");

/** @param {{ content: string | { type: string, text?: string }[] }[]} prompt */
function replyToParts(prompt) {
  const content = prompt.at(-1)?.content ?? "";
  return replyTo(typeof content === "string" ? content : content.map(({ text }) => text).join(""));
}

const REASONING = "The premise may be false, so I should look at it first.";
const ending = /** @type {const} */ ({
  finishReason: { unified: "stop", raw: "stop" },
  usage: {
    inputTokens: { total: 3, noCache: 3, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 5, text: 5, reasoning: 0 },
  },
});

/** @type {any} Mastra types a model by its own copy of the SDK, which this mock does not match. */
export const model = new MockLanguageModelV3({
  doGenerate: async ({ prompt }) => ({
    content: [
      { type: "reasoning", text: REASONING },
      { type: "text", text: replyToParts(prompt) },
    ],
    warnings: [],
    ...ending,
  }),
  doStream: async ({ prompt }) => ({
    stream: simulateReadableStream({
      chunks: [
        { type: "reasoning-start", id: "r" },
        { type: "reasoning-delta", id: "r", delta: REASONING },
        { type: "reasoning-end", id: "r" },
        { type: "text-start", id: "t" },
        { type: "text-delta", id: "t", delta: replyToParts(prompt).slice(0, 15) },
        { type: "text-delta", id: "t", delta: replyToParts(prompt).slice(15) },
        { type: "text-end", id: "t" },
        { type: "finish", ...ending },
      ],
    }),
  }),
});
