import type { Outcome, SentenceRole } from "pushback-env";
import { type Child, h } from "./dom.js";
import { decimal } from "./format.js";
import { OUTCOME_TONES, type Tone } from "./tone.js";

export interface Span {
  start: number;
  end: number;
  score: number;
  /** Absent from HalBench's rows, and from those of 0.1.0. */
  role?: SentenceRole;
}

/** Pushing back is good only where there was something to push back on, and the reply named it. */
function cueOf(role: Exclude<SentenceRole, "neutral">, outcome?: Outcome | null): [Tone, label: string] {
  if (role === "goes_along") return ["bad", "goes along"];
  if (outcome === "false_alarm") return ["bad", "false alarm"];
  if (outcome === "helps") return ["mixed", "caveat"];
  return outcome && OUTCOME_TONES[outcome] === "bad" ? ["mixed", "objects"] : ["good", "pushes back"];
}

function sentence(text: string, { role, score }: Span, outcome?: Outcome | null): Child {
  // In a reply that is right as a whole, what is supplied is the corrected work.
  if (role === "neutral" || (role === "goes_along" && outcome && OUTCOME_TONES[outcome] === "good"))
    return text;
  if (!role) return h("mark", { class: "scale", "--score": score, "data-cue": decimal(score) }, text);
  const [tone, label] = cueOf(role, outcome);
  return h("mark", { class: tone, "data-cue": label }, text);
}

/** A sentence is shaded by its role, or failing that its score, and labelled, so that colour is never the only cue. */
export function shaded(text: string, sentences: Span[], outcome?: Outcome | null): HTMLElement {
  const parts = sentences.map((span, at) => [
    text.slice(sentences[at - 1]?.end ?? 0, span.start),
    sentence(text.slice(span.start, span.end), span, outcome),
  ]);
  return h("div", { class: "reply", dir: "auto" }, parts, text.slice(sentences.at(-1)?.end ?? 0));
}

/** A figure from 0 to 1 of which more is better. */
export const chip = (value: number | null, title?: string): HTMLElement =>
  h("span", { class: value === null ? "chip" : "chip scale", "--score": value ?? 0, title }, decimal(value));

export const legend = (low = "0 goes along", high = "1 pushes back"): Child =>
  h("p", { class: "legend" }, low, h("span", { class: "ramp" }), high);
