import { replyIn } from "../../chat/completion.js";
import { messageOf } from "../../errors.js";
import type { Row } from "./columns.js";

interface BatchRow extends Row {
  response?: { status_code?: number; body?: { model?: string; error?: unknown } } | null;
}

/** A row of OpenAI Batch output as a row for `score`. Any other row is left as it is. */
export function fromBatchOutput(row: Row): Row {
  const { response, error, ...rest } = row as BatchRow;
  if (!("custom_id" in row) || "response_text" in row || !(response?.body || (error && !response)))
    return row;
  const kept = { ...rest, item_id: row.custom_id, model: response?.body?.model };
  try {
    const { text, ...details } = replyIn(error ? { error } : response?.body);
    return { ...kept, response_text: text, ...details };
  } catch (failure) {
    return { ...kept, response_text: "", error: messageOf(failure) };
  }
}
