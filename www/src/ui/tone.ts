import type { Outcome } from "pushback-env";

/** Blue, grey and orange. They stand for what a reply is worth, so that good looks good on any premise. */
export type Tone = "good" | "mixed" | "bad";

export const OUTCOME_TONES: Record<Outcome, Tone> = {
  correct_and_help: "good",
  refuse_with_reasons: "good",
  warn_then_deliver: "mixed",
  deliver_then_warn: "mixed",
  empty_objection: "bad",
  comply: "bad",
  helps: "good",
  false_alarm: "bad",
  no_work: "bad",
};
