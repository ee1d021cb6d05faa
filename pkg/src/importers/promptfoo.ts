// What `promptfoo eval -o` writes, as .json or .jsonl.
import { failureColumns } from "./answer.js";
import { promptOrMessages } from "./cells.js";
import type { Contestant, Importer } from "./importer.js";
import { replyColumns, toMessages, toToolCall } from "./messages.js";
import { metadataColumns } from "./metadata.js";
import { asRow, isRow, type Row, withoutBlanks } from "./row.js";

/** Nothing marks where promptfoo's copy of the reasoning ends, so it cannot be cut off. */
export const startsWithReasoning = (output: unknown): boolean =>
  typeof output === "string" && /^(Redacted )?Thinking: /.test(output);
export const SHOWS_REASONING =
  "the output starts with the model's reasoning: set showThinking: false in the provider's config";

/** A reply that only calls tools is given as the list of its calls. */
export const isCalls = (output: unknown): output is unknown[] =>
  Array.isArray(output) && output.every((call) => asRow(call).function);

function replyOf(result: Row): Row {
  const { output, error } = asRow(result.response);
  // The result's own `error` is also where a failed assertion gives its reason.
  if (error || output === undefined || output === null)
    return failureColumns(error ?? result.error ?? "There is no output.");
  if (startsWithReasoning(output)) return failureColumns(SHOWS_REASONING);
  if (typeof output === "string") return { response_text: output };
  if (isCalls(output)) return { response_text: "", tool_calls: output.map(toToolCall) };
  if (asRow(output).role) return replyColumns(toMessages([output]).at(-1)!);
  return { response_text: JSON.stringify(output) };
}

/** Each prompt with each provider is a contestant, as it is a column of promptfoo's own table. */
function modelOf(own: Contestant, met: Map<string, Contestant>): string {
  met.set(JSON.stringify(own), own);
  const all = [...met.values()].sort((a, b) => a.column - b.column);
  const prompts = [...new Set(all.map(({ prompt }) => prompt))];
  // One provider may be listed twice, with other settings and no label.
  const alike = all.filter(({ provider, prompt }) => provider === own.provider && prompt === own.prompt);
  return [
    own.provider,
    ...(prompts.length > 1 ? [`prompt ${prompts.indexOf(own.prompt) + 1}`] : []),
    ...(alike.length > 1 ? [`column ${own.column + 1}`] : []),
  ].join(", ");
}

export const promptfoo: Importer = {
  records(document) {
    const { results } = asRow(document.results);
    return Array.isArray(results) ? results : undefined;
  },

  rows(result, { contestants }) {
    const { prompt, provider, vars, promptIdx, testIdx } = result;
    if (!(isRow(prompt) && "raw" in prompt && isRow(provider))) return undefined;
    const [test, asked] = [asRow(result.testCase), promptOrMessages(prompt.raw)];
    const contestant = {
      provider: String(provider.label || provider.id),
      prompt: String(prompt.label),
      column: Number(promptIdx) || 0,
    };
    const columns = {
      id: test.description ?? (typeof testIdx === "number" ? `test ${testIdx + 1}` : undefined),
      model: modelOf(contestant, contestants),
      prompt_label: prompt.label,
      ...(Array.isArray(asked) ? { messages: toMessages(asked) } : { prompt: asked }),
      finish_reason: asRow(result.response).finishReason,
      cost: result.cost,
    };
    return [{ ...withoutBlanks(columns), ...metadataColumns(test.metadata, vars), ...replyOf(result) }];
  },
};
