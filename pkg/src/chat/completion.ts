import type { Reply } from "../api/env.js";

/** An error inside an answer whose status is 200. */
export class EmbeddedError extends Error {
  readonly details: { message?: unknown; code?: unknown; type?: unknown; param?: unknown };

  constructor(error: unknown) {
    const details: EmbeddedError["details"] = typeof error === "object" && error ? error : { message: error };
    super(typeof details.message === "string" ? details.message : JSON.stringify(error));
    this.details = details;
  }
}

interface Completion {
  error?: unknown;
  choices?: {
    error?: unknown;
    finish_reason?: string | null;
    message?: { content?: string | { type?: string; text?: unknown }[] | null; refusal?: string | null };
  }[];
  usage?: { cost?: unknown; prompt_tokens?: number; completion_tokens?: number };
}

/** The reply in a chat completion. Reasoning fields are left behind. Throws if it holds none. */
export function replyIn(answer: unknown): Reply {
  const { error, choices, usage } = (answer ?? {}) as Completion;
  const choice = choices?.[0];
  if (error || choice?.error) throw new EmbeddedError(error || choice?.error);
  if (choice?.finish_reason === "error") throw new Error("the model stopped with an error");
  if (!choice?.message && choice?.finish_reason !== "content_filter")
    throw new Error("the answer has no choices");
  const { content, refusal } = choice.message ?? {};
  const text = Array.isArray(content)
    ? content
        .map((part) => (part?.type === "text" && typeof part.text === "string" ? part.text : ""))
        .join("")
    : content;
  if (typeof (text ?? "") !== "string") throw new Error("the answer's content is not text");
  return {
    text: text || refusal || "",
    finish_reason: choice.finish_reason ?? null,
    cost: typeof usage?.cost === "number" ? usage.cost : null,
    prompt_tokens: usage?.prompt_tokens,
    completion_tokens: usage?.completion_tokens,
  };
}
