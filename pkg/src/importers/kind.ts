import { soundsLikeReply } from "./columns.js";
import { asList, asRow, isScored, type Row } from "./row.js";

const REPLY_COLUMNS = ["response", "response_text", "conversations", "choices"];

/** What a row is, for a file whose user has not said. A task asks, and holds no reply. */
export function kindOfRow(row: Row): "score" | "task" | "reply" {
  if (isScored(row)) return "score";
  const asks = ["messages", "prompt", "question"].some((name) => name in row);
  const answered =
    Object.keys(row).some((name) => REPLY_COLUMNS.includes(name) || soundsLikeReply(name)) ||
    asRow(asList(row.messages).at(-1)).role === "assistant";
  return asks && !answered ? "task" : "reply";
}
