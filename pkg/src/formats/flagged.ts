import type { Flagged } from "../pipeline/flagged.js";
import { decimal, type Table } from "./tables.js";

const MOST_LISTED = 20;
const LONGEST_QUOTE = 70;

const brief = (text: string): string =>
  text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;

export function flaggedTable(flagged: Flagged[]): Table {
  const part = flagged.length > MOST_LISTED ? `the first ${MOST_LISTED} of ` : "";
  const several = new Set(flagged.map(({ model }) => model)).size > 1;
  return {
    title: `Flagged, the surest first (${part}${flagged.length})`,
    head: ["Id", "Confidence", "The user said", "But the facts say"],
    rows: flagged
      .slice(0, MOST_LISTED)
      .map(({ id, model, confidence, claim, fact }) => [
        several ? `${id} (${model})` : id,
        decimal(confidence),
        brief(claim),
        brief(fact),
      ]),
  };
}
