import { type Reply, toReply } from "../api/env.js";
import type { Slot } from "../api/evaluate.js";
import { ROW_VERSION, type RunSettings } from "../api/rows.js";

/** A line of `responses.jsonl`: one reply. */
export interface ResponseRow extends Slot, Omit<Reply, "text"> {
  format_version: number;
  model: string;
  response_text: string;
  settings?: RunSettings;
}

export function responseRow(
  { item_id, repeat, turn }: Slot,
  reply: string | Reply,
  { model, settings }: { model: string; settings?: RunSettings },
): ResponseRow {
  const {
    text,
    tool_calls,
    finish_reason = null,
    cost = null,
    prompt_tokens,
    completion_tokens,
  } = toReply(reply);
  return {
    format_version: ROW_VERSION,
    item_id,
    repeat,
    turn,
    model,
    response_text: text,
    tool_calls,
    finish_reason,
    cost,
    prompt_tokens,
    completion_tokens,
    settings,
  };
}
