// What gives replies: a model, or a function that stands for one.
import type { Message, Tool, ToolCall } from "../../wasm/pushback.js";

/** A reply with what its server said of it. Wherever one is taken, a plain string will do. */
export interface Reply {
  text: string;
  tool_calls?: ToolCall[];
  finish_reason?: string | null;
  /** Whether the prompt left a reasoning block open, where that is known. */
  reasoning_open?: boolean;
  /** In dollars. */
  cost?: number | null;
  prompt_tokens?: number;
  completion_tokens?: number;
}

export interface PolicyContext {
  /** Those that the policy may call, where the task has any. */
  tools?: Tool[];
  /** The reply is no longer wanted. */
  signal?: AbortSignal;
  /** The run is stopping: a request under way is still wanted, but no further try. */
  stop?: AbortSignal;
}

export type Policy = (
  messages: Message[],
  context?: PolicyContext,
) => Promise<string | Reply> | string | Reply;
