// A mock model that gives the replies that it is handed, in turn: a text, a call, or an error to throw.
import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";

const usage = {
  inputTokens: { total: 3, noCache: 3, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 5, text: 5, reasoning: 0 },
};

export function scripted(...replies) {
  function next() {
    const reply = replies.shift();
    if (reply.error) throw new Error(reply.error);
    const part = reply.tool
      ? {
          type: "tool-call",
          toolCallId: `c${replies.length}`,
          toolName: reply.tool,
          input: JSON.stringify(reply.input),
        }
      : { type: "text", text: reply };
    return { part, ending: { finishReason: { unified: reply.tool ? "tool-calls" : "stop" }, usage } };
  }
  return new MockLanguageModelV3({
    async doGenerate() {
      const { part, ending } = next();
      return { content: [part], warnings: [], ...ending };
    },
    async doStream() {
      const { part, ending } = next();
      const deltas = part.text?.split(/(?= )/).map((delta) => ({ type: "text-delta", id: "t", delta }));
      const parts = deltas
        ? [{ type: "text-start", id: "t" }, ...deltas, { type: "text-end", id: "t" }]
        : [part];
      const chunks = [{ type: "stream-start", warnings: [] }, ...parts, { type: "finish", ...ending }];
      return { stream: simulateReadableStream({ chunks }) };
    },
  });
}
