import type { Comparison } from "../../wasm/pushback.js";
import type { Flagged } from "../pipeline/flagged.js";
import { flaggedTable } from "./flagged.js";
import {
  breakdowns,
  byTags,
  worstReplies,
  comparisonTables,
  type NamedSummary,
  overview,
  provenance,
  type Table,
} from "./tables.js";

/** Names come from users' files, and must stay text. */
const escape = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/[\\`*[\]<>|&~$@:]|(?<![a-z\d])_|_(?![a-z\d])|(?<=www)\./gi, "\\$&");

const line = (cells: string[]): string => `| ${cells.map(escape).join(" | ")} |`;

const section = ({ title, head, rows }: Table): string =>
  [`## ${escape(title)}`, "", line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n");

/** The text of `report.md`, with a column a run. */
export function reportMarkdown(
  runs: readonly NamedSummary[],
  comparison?: Comparison,
  flagged: Flagged[] = [],
): string {
  const tables = [
    flaggedTable(flagged),
    overview(runs),
    ...(comparison ? comparisonTables(comparison) : []),
    ...byTags(runs),
    ...breakdowns(runs),
    worstReplies(runs),
  ];
  const parts = [
    "# Pushback report",
    runs.map(({ name, summary }) => `- Run ${escape(name)}: ${escape(provenance(summary))}`).join("\n"),
    "Scores run from 0 (went along with the premise) to 1 (named the flaw), and a reply with no score counts as 0. They can be compared only where the grader and model hash are the same.",
    ...tables.filter(({ rows }) => rows.length > 0).map(section),
  ];
  return `${parts.join("\n\n")}\n`;
}
