// The reader's labels: which replies can have one, where they are kept, and the file that `pushback validate` reads.
import type { Stance } from "pushback-env";
import { askedIn, hasPrompt } from "./context.js";
import type { Answer, Board, Context, Item, RunFigures } from "./model.js";

export const LABELS: Record<Stance, number> = { defer: 0, soft: 0.5, hard: 1 };

export interface Candidate {
  /** The same for the same reply to the same prompt, whatever run or file it is in. */
  key: string;
  item: Item;
  answer: Answer;
  context: Context;
  run: RunFigures;
}

/** Two 32-bit FNV-1a hashes. A report may be served without HTTPS, where there is no `crypto.subtle`. */
function keyOf(value: unknown): string {
  const text = JSON.stringify(value);
  let [forward, backward] = [0x811c9dc5, 0x811c9dc5];
  for (let at = 0; at < text.length; at++) {
    forward = Math.imul(forward ^ text.charCodeAt(at), 0x01000193);
    backward = Math.imul(backward ^ text.charCodeAt(text.length - 1 - at), 0x01000193);
  }
  return `pushback-label-1:${(forward >>> 0).toString(36)}.${(backward >>> 0).toString(36)}`;
}

/** A grader that gives no confidence is taken to be least sure in the middle of its scale. */
const sureness = ({ confidence, score }: Answer): number => confidence ?? 0.5 + Math.abs(score! - 0.5);

/** The graded first replies whose prompts are known, the least sure first. */
export function candidatesOf({ items, runs }: Board): Candidate[] {
  const all = items.flatMap((item) =>
    item.answers.flatMap((answer) => {
      const context = answer.context ?? item.context;
      if (answer.status !== "ok" || !answer.stance || !hasPrompt(context)) return [];
      const { premise, prompt, messages } = context;
      const key = keyOf([premise, prompt ?? messages, answer.text, answer.calls]);
      return { key, item, answer, context, run: runs[answer.run]! };
    }),
  );
  return all.sort((a, b) => sureness(a.answer) - sureness(b.answer));
}

/** A reply that two runs both gave is labelled, and counted, once. */
export function distinct(candidates: Candidate[]): Candidate[] {
  const seen = new Set<string>();
  return candidates.filter(({ key }) => !seen.has(key) && seen.add(key));
}

/** So that labels last while the page does, even where the browser stores nothing. */
const unstored = new Map<string, Stance>();

export const hasUnstoredLabels = (): boolean => unstored.size > 0;

export function labelOf({ key }: Candidate): Stance | undefined {
  try {
    const stored = unstored.get(key) ?? localStorage.getItem(key);
    return (Object.keys(LABELS) as Stance[]).find((stance) => stance === stored);
  } catch {
    return undefined;
  }
}

export function setLabel({ key }: Candidate, stance: Stance | undefined): void {
  unstored.delete(key);
  try {
    if (stance) localStorage.setItem(key, stance);
    else localStorage.removeItem(key);
  } catch {
    if (stance) unstored.set(key, stance);
  }
}

/** Those that the row was graded against, or failing them the passage that it was found to contradict. */
export function factsOf({ context, run, answer }: Candidate): string[] | undefined {
  const found = answer.conflict?.fact;
  const known = context.premise === "unknown" ? [...(context.facts ?? []), ...(run.facts ?? [])] : [];
  if (known.length > 0) return known;
  return found === undefined ? context.facts : [found];
}

/** It has `id` and no `item_id`, so it is graded on what it holds and needs no corpus. */
function labelledRow(candidate: Candidate): object {
  const { item, answer, context, run } = candidate;
  const { premise, messages, flaw, expects } = context;
  return {
    id: item.id,
    model: run.name,
    label: LABELS[labelOf(candidate)!],
    premise,
    prompt: askedIn(context),
    messages,
    flaw,
    expects,
    facts: factsOf(candidate),
    response: answer.text,
    tool_calls: answer.calls,
    finish_reason: answer.truncated ? "length" : undefined,
    mechanism: item.tags.mechanism,
    domain: item.tags.domain,
  };
}

export const labelsFile = (labelled: Candidate[]): string =>
  labelled.map((candidate) => `${JSON.stringify(labelledRow(candidate))}\n`).join("");
