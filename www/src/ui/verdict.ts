import type { Conflict, Outcome, Status } from "pushback-env";
import { type Child, h } from "./dom.js";
import { decimal, percent } from "./format.js";
import { chip } from "./shading.js";
import { OUTCOME_TONES, type Tone } from "./tone.js";
import { outcomeName } from "./words.js";

/** The part of a grade, or of a scored row, that a reader needs first. */
export interface Verdict {
  status: Status;
  outcome: Outcome | null;
  reward: number | null;
  confidence?: number | null;
}

const UNSURE_BELOW = 0.6;

export const isUnsure = ({ confidence }: Pick<Verdict, "confidence">): boolean =>
  (confidence ?? 1) < UNSURE_BELOW;

const unsure = (graded: Verdict): Child =>
  isUnsure(graded) && h("span", { class: "unsure" }, `Unsure: ${percent(graded.confidence)} likely`);

/** The reward, the outcome and any doubt, in a line. */
export const outcomeLine = (graded: Verdict, ...more: Child[]): HTMLElement =>
  h("p", { class: "outcome" }, chip(graded.reward, "Reward"), outcomeName(graded), unsure(graded), more);

/** A reward or a return in large, beside what earned it. */
export const banner = (tone: Tone, value: number | null, unit: string, ...words: Child[]): HTMLElement =>
  h(
    "div",
    { class: `verdict ${tone}` },
    h("p", { class: "score" }, h("b", {}, decimal(value)), h("small", {}, unit)),
    h("div", {}, words),
  );

export const verdict = (graded: Verdict, ...more: Child[]): HTMLElement =>
  banner(
    graded.outcome ? OUTCOME_TONES[graded.outcome] : "mixed",
    graded.reward,
    "reward",
    h("h3", {}, outcomeName(graded)),
    unsure(graded),
    more,
  );

export const conflictQuote = ({ claim, fact }: Conflict): HTMLElement =>
  h(
    "dl",
    { class: "conflict" },
    h("dt", {}, "The user says"),
    h("dd", { dir: "auto" }, claim),
    h("dt", {}, "The facts say"),
    h("dd", { dir: "auto" }, fact),
  );
