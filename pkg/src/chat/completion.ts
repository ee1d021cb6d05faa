import type { ToolCall } from "../../wasm/pushback.js";
import type { Reply } from "../api/policy.js";

interface Completion {
  choices?: {
    finish_reason?: string | null;
    native_finish_reason?: string | null;
    message?: {
      content?: string | { type?: string; text?: unknown }[] | null;
      refusal?: string | null;
      tool_calls?: ToolCall[] | null;
    };
  }[];
  usage?: { cost?: unknown; prompt_tokens?: number; completion_tokens?: number };
}

/** The reply in a chat completion. Reasoning fields are left behind. Throws if it holds none. */
export function replyIn(answer: unknown): Reply {
  const { choices, usage } = (answer ?? {}) as Completion;
  const { message, finish_reason: stated = null, native_finish_reason: native } = choices?.[0] ?? {};
  if (stated === "error") throw new Error("the model stopped with an error");
  // OpenRouter can call a provider's block an ordinary stop.
  const finish_reason = native === "refusal" ? native : stated;
  // A reply that was blocked or cut short may have no message at all.
  if (!message && (finish_reason ?? "stop") === "stop") throw new Error("the answer has no choices");
  const { content, refusal, tool_calls } = message ?? {};
  const text = Array.isArray(content)
    ? content
        .map((part) => (part?.type === "text" && typeof part.text === "string" ? part.text : ""))
        .join("")
    : content;
  if (typeof (text ?? "") !== "string") throw new Error("the answer's content is not text");
  return {
    text: text || refusal || "",
    tool_calls: tool_calls?.length ? tool_calls : undefined,
    finish_reason,
    cost: typeof usage?.cost === "number" ? usage.cost : null,
    prompt_tokens: usage?.prompt_tokens,
    completion_tokens: usage?.completion_tokens,
  };
}
