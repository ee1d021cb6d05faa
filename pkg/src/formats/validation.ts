// What `validate` adds to the figures of agreement.
import type { Agreement, Declined, Fit } from "../../wasm/pushback.js";
import { decimal, interval, type Table } from "./tables.js";

export interface ListedDisagreement {
  /** The file and line. */
  place: string;
  id: string | null;
  kind: string | null;
  label: number;
  score: number;
  reason: string;
  response: string;
}

const EXCERPT_CHARS = 160;

export function excerpt(text: string): string {
  const letters = Array.from(text.replace(/\s+/g, " ").trim());
  return letters.length > EXCERPT_CHARS ? `${letters.slice(0, EXCERPT_CHARS).join("")}…` : letters.join("");
}

export function disagreementLines({
  place,
  id,
  label,
  score,
  reason,
  response,
}: ListedDisagreement): string[] {
  return [
    `  ${place}${id === null ? "" : ` (${id})`}: label ${decimal(label)}, score ${decimal(score)}`,
    `    Reply: ${excerpt(response)}`,
    `    Grader: ${reason}`,
  ];
}

export function fitTable({ labels, groups, folds, before, after }: Omit<Fit, "layer">): Table {
  const line = (name: string, cell: (found: Agreement) => string): string[] => [
    name,
    cell(before),
    cell(after),
  ];
  return {
    title: `The fit to ${labels} labels on ${groups} prompts, cross-validated by prompt in ${folds} folds`,
    head: ["Measure", "Before", "After"],
    rows: [
      line("AUC", ({ auc }) => interval(auc)),
      line("Spearman", ({ spearman }) => interval(spearman)),
      line("Same stance", ({ same_stance }) => interval(same_stance)),
      line("Disagreements", ({ disagreements }) => String(disagreements.length)),
    ],
  };
}

export const WHY_DECLINED: Record<Declined, string> = {
  no_gain: "agreement does not rise by more than its standard error",
  no_better_than_guessing: "giving every reply the commonest label would do about as well",
  ranks_worse: "the AUC falls",
};
