// A framework's inputs and outputs, in whatever shape, as the parts of a sample.
import type { Message, Role, Sample } from "../../wasm/pushback.js";
import { PushbackError } from "../errors.js";
import { asOneReply, toMessages } from "../importers/messages.js";
import { asList, asRow, isRow, type Row } from "../importers/row.js";

const PROMPT_KEYS = ["messages", "inputMessages", "prompt", "question", "query", "input"];
const REPLY_KEYS = ["messages", "response", "answer", "output", "text"];

/** The fields of a case that say what is so. */
export const TELLING = ["item_id", "flaw", "premise", "expects", "facts"];

const isMessage = (value: unknown): boolean => isRow(value) && ("content" in value || "role" in value);

/** Mastra keeps each call, and its result, as one part of the assistant's message. */
function withInvocationsApart(message: unknown): unknown[] {
  const parts = asList(asRow(asRow(message).content).parts).map(asRow);
  const invocations = parts.map(({ toolInvocation }) => toolInvocation).filter(isRow);
  if (invocations.length === 0) return [message];
  const results = invocations.filter(({ result }) => result !== undefined);
  return [
    { ...asRow(message), tool_calls: invocations },
    ...results.map(({ toolCallId, result }) => ({ type: "tool-result", toolCallId, result })),
  ];
}

/** A string or messages, given bare or in a record: under one of `keys`, or as its only field. */
function unwrap(value: unknown, keys: string[], role: Role): string | Message[] | undefined {
  const recognise = (found: unknown): string | unknown[] | undefined => {
    if (typeof found === "string") return found;
    const list: unknown[] = Array.isArray(found) ? found : [found];
    return list.every(isMessage) ? list : undefined;
  };
  const own =
    isRow(value) && !isMessage(value)
      ? Object.keys(value).filter((key) => !TELLING.includes(key))
      : undefined;
  const candidates = own ? (own.length === 1 ? own : keys).map((key) => (value as Row)[key]) : [value];
  const found = candidates.map(recognise).find((found) => found !== undefined);
  return Array.isArray(found) ? toMessages(found.flatMap(withInvocationsApart), role) : found;
}

/** Empty for any other shape, since graders can do without. */
export function conversationOf(input: unknown): Pick<Sample, "prompt" | "messages"> {
  const found = unwrap(input, PROMPT_KEYS, "user");
  if (!Array.isArray(found)) return { prompt: found };
  // Mastra keeps these beside the user's new messages.
  const { systemMessages, taggedSystemMessages, rememberedMessages } = asRow(input);
  const earlier = [systemMessages, ...Object.values(asRow(taggedSystemMessages)), rememberedMessages];
  return {
    messages: [...toMessages(earlier.flatMap(asList).flatMap(withInvocationsApart), "system"), ...found],
  };
}

/** All that the assistant has said and called since the user last spoke, and what its tools answered. */
export function replyOf(output: unknown): { reply: Message; results: Message[] } {
  const found = unwrap(output, REPLY_KEYS, "assistant");
  if (typeof found === "string") return { reply: { role: "assistant", content: found }, results: [] };
  if (!found) {
    const problem = `the output must be a string, messages, or a record with one of ${REPLY_KEYS.join(", ")}`;
    throw new PushbackError("invalid_input", problem);
  }
  const since = found.slice(found.findLastIndex(({ role }) => role === "user") + 1);
  return {
    reply: asOneReply(since.filter(({ role }) => role === "assistant")),
    results: since.filter(({ role }) => role === "tool"),
  };
}
