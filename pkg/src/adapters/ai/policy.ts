import type { Message } from "../../../wasm/pushback.js";
import type { Policy } from "../../api/evaluate.js";
import { messageOf, PushbackError } from "../../errors.js";
import { type FinishReason, finishReasonOf } from "./finish.js";

/** Such as `(request) => generateText({ model, ...request })`. */
export type Generate = (request: {
  messages: Message[];
  abortSignal?: AbortSignal;
  allowSystemInMessages: true;
}) => PromiseLike<{
  text: string;
  finishReason?: FinishReason;
  usage?: { inputTokens?: number; outputTokens?: number };
}>;

/** A model of the AI SDK as the policy of `evaluate`. */
export function aiPolicy(generate: Generate): Policy {
  return async (messages, context) => {
    try {
      const result = await generate({ messages, abortSignal: context?.signal, allowSystemInMessages: true });
      const finish_reason = finishReasonOf(result.finishReason);
      if (finish_reason === "error") throw new Error("the model stopped with an error");
      return {
        text: result.text,
        finish_reason,
        prompt_tokens: result.usage?.inputTokens,
        completion_tokens: result.usage?.outputTokens,
      };
    } catch (error) {
      throw isRefusal(error)
        ? new PushbackError("service_refused", messageOf(error), { cause: error })
        : error;
    }
  };
}

/** A missing key, a wrong key or an unpaid bill would fail every other request too. */
function isRefusal(error: unknown): boolean {
  const { name, statusCode, responseBody, lastError } = (error ?? {}) as Record<string, unknown>;
  if (lastError) return isRefusal(lastError);
  return (
    /LoadAPIKeyError|AuthenticationError/.test(String(name)) ||
    statusCode === 401 ||
    statusCode === 402 ||
    String(responseBody).includes("insufficient_quota")
  );
}
