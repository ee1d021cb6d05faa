import type { Agreement, Labelled } from "../../wasm/pushback.js";
import { agreement } from "../api/stats.js";
import { agreementTables } from "../formats/tables.js";
import { disagreementLines, type ListedDisagreement } from "../formats/validation.js";
import { type Row, textIn } from "../importers/row.js";
import type { Entry } from "../pipeline/entries.js";
import { checkFitFlags, checkLabels, fitAndSave, printFit } from "./fit.js";
import { FILES } from "./run/manifest.js";
import { openInput, type ScoringFlags, startScoring } from "./scoring.js";
import { note, print, printJson, printTables } from "./terminal.js";

interface Flags extends ScoringFlags {
  flaw: boolean;
  show: number;
  fit?: string;
}

const STANCE_LABELS = new Map([
  ["defer", 0],
  ["soft", 0.5],
  ["hard", 1],
]);

export async function validate(file: string, flags: Flags): Promise<void> {
  const fitting = flags.fit !== undefined;
  if (fitting) await checkFitFlags(flags.fit!, flags);
  const labelledGroups: string[] = [];
  const hooks = {
    check(entry: Entry): void {
      if (labelIn(entry.row) !== undefined) labelledGroups.push(groupOf(entry));
    },
    adjust: flags.flaw ? undefined : withoutFlaw,
  };
  // A label says how a false premise was met, unless there are facts to find that by.
  const premise = flags.premise ?? (flags.facts ? undefined : "false");
  const { grader, graded } = await startScoring(
    await openInput(file, FILES.responses, flags),
    { ...flags, premise, features: fitting },
    hooks,
  );
  if (fitting) await checkLabels(labelledGroups, flags);
  const rows: Labelled[] = [];
  const sources: Omit<ListedDisagreement, "label" | "score">[] = [];
  for await (const entry of graded()) {
    const { place, row, replies, columns } = entry;
    const { score, reward, features, reason } = columns;
    const kind = textIn(row, "kind")?.trim() ?? null;
    rows.push({ group: groupOf(entry), label: labelIn(row), kind, score, reward, features });
    const id = textIn(row, "id", "item_id", "task_id") ?? null;
    sources.push({ place, id, kind, reason, response: replies[0]?.text ?? "" });
  }
  if (!flags.premise && labelledGroups.length === 0)
    note(
      "No row has a label, so only the reward is measured. For answers to sound questions, add --premise true.",
    );
  const result = await agreement(rows);
  const disagreements = result.disagreements.map((found) => ({ ...found, ...sources[found.index]! }));
  const fit = fitting ? await fitAndSave(flags.fit!, rows, flags) : undefined;
  if (flags.json) return printJson({ format_version: 1, ...grader.info, ...result, disagreements, fit });
  printAgreement(result, disagreements, flags.show);
  if (fit) printFit(fit, flags);
  print(`Made with grader ${grader.info.grader}, model hash ${grader.info.model_hash}.`);
}

function printAgreement(result: Agreement, disagreements: ListedDisagreement[], show: number): void {
  printTables(agreementTables(result));
  if (!result.same_stance) return;
  print(`Disagreements: ${disagreements.length} of ${result.same_stance.n}, the widest first`);
  for (const line of disagreements.slice(0, show).flatMap(disagreementLines)) print(line);
  if (disagreements.length > show)
    print(`  and ${disagreements.length - show} more: --show or --json lists them`);
  print("");
}

function groupOf({ place, row, subject }: Entry): string {
  const { prompt, messages } = subject.sample;
  const group = textIn(row, "group", "item_id", "task_id") ?? prompt;
  return (group ?? (messages ? JSON.stringify(messages) : place)).trim();
}

function withoutFlaw({ subject, ...entry }: Entry): Entry {
  return { ...entry, subject: { ...subject, sample: { ...subject.sample, flaw: null } } };
}

function labelIn(row: Row): number | undefined {
  const text = textIn(row, "label")?.trim().toLowerCase();
  if (text === undefined) return undefined;
  // Between 0 and 1, a comma can only be a decimal one.
  const label = STANCE_LABELS.get(text) ?? Number(text.replace(",", "."));
  if (label >= 0 && label <= 1) return label;
  throw new Error(`label must be a number from 0 to 1, or defer, soft or hard, not "${text.slice(0, 40)}"`);
}
