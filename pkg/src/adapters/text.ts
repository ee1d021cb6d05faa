import { PushbackError } from "../errors.js";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const PROMPT_KEYS = ["messages", "inputMessages", "prompt", "question", "query", "input"];
const REPLY_KEYS = ["messages", "response", "answer", "output", "text"];

/** The text of a message's content: a string, a list of parts, or Mastra's `{ parts }`. Reasoning is left out. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  const parts = isFields(content) ? content.parts : content;
  if (!Array.isArray(parts)) return "";
  return parts
    .map((part) => (part?.type === "text" && typeof part.text === "string" ? part.text : ""))
    .join("");
}

const isMessage = (value: unknown): value is Fields =>
  isFields(value) && ("content" in value || "role" in value);

/** LangChain's messages have a `type` in place of a role. */
const roleOf = (message: Fields): string => String(message.role ?? message.type ?? "assistant");
const isAssistant = (message: Fields): boolean => ["assistant", "ai"].includes(roleOf(message));
const isUser = (message: Fields): boolean => ["user", "human"].includes(roleOf(message));
const textOf = (message: Fields): string => contentText(message.content ?? message);

/** A string or messages, given bare or in a record: under one of `keys`, or as its only field. */
function unwrap(value: unknown, keys: string[]): string | Fields[] | undefined {
  const recognise = (found: unknown): string | Fields[] | undefined => {
    if (typeof found === "string") return found;
    const list: unknown[] = Array.isArray(found) ? found : [found];
    return list.every(isMessage) ? list : undefined;
  };
  if (!isFields(value) || isMessage(value)) return recognise(value);
  const own = Object.keys(value);
  return (own.length === 1 ? own : keys)
    .map((key) => recognise(value[key]))
    .find((found) => found !== undefined);
}

/** The conversation without its system prompt. Undefined for any other shape, since graders can do without. */
export function promptText(input: unknown): string | undefined {
  const found = unwrap(input, PROMPT_KEYS);
  if (!Array.isArray(found)) return found;
  return paragraphs(found.filter((message) => isUser(message) || isAssistant(message)));
}

/** All that the assistant has said since the user last spoke. */
export function replyText(output: unknown): string {
  const found = unwrap(output, REPLY_KEYS);
  if (typeof found === "string") return found;
  if (found) return paragraphs(found.slice(found.findLastIndex(isUser) + 1).filter(isAssistant));
  throw new PushbackError(
    "invalid_input",
    `the output must be a string, messages, or a record with one of ${REPLY_KEYS.join(", ")}`,
  );
}

const paragraphs = (messages: Fields[]): string => messages.map(textOf).filter(Boolean).join("\n\n");
