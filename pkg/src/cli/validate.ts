import type { Labelled } from "../../wasm/pushback.js";
import { agreement } from "../api/stats.js";
import { agreementTables } from "../formats/tables.js";
import type { Row } from "../node/read/index.js";
import { FILES } from "./run/manifest.js";
import { idIn, textIn } from "./scoring/fields.js";
import { openInput, openScoring, type ScoringFlags } from "./scoring/index.js";
import type { Unit } from "./scoring/units.js";
import { note, print, printJson, printTables } from "./terminal.js";

const STANCE_LABELS = new Map([
  ["defer", 0],
  ["soft", 0.5],
  ["hard", 1],
]);

export async function validate(file: string, flags: ScoringFlags & { flaw: boolean }): Promise<void> {
  const hooks = { check: labelIn, adjust: flags.flaw ? undefined : withoutFlaw };
  const { grader, graded } = await openScoring(await openInput(file, FILES.responses), flags, hooks);
  const rows: Labelled[] = [];
  for await (const { place, row, subject, columns } of graded()) {
    const group = textIn(row, "group") ?? idIn(row) ?? subject.input.prompt ?? place;
    const { score, reward } = columns;
    rows.push({ group: group.trim(), label: labelIn(row), kind: textIn(row, "kind")?.trim(), score, reward });
  }
  if (!flags.premise && rows.every(({ label }) => label === undefined))
    note(
      "No row has a label, so only the reward is measured. For answers to sound questions, add --premise true.",
    );
  const result = await agreement(rows);
  if (flags.json) return printJson({ format_version: 1, ...grader.info, ...result });
  printTables(agreementTables(result));
  print(`Made with grader ${grader.info.grader}, model hash ${grader.info.model_hash}.`);
}

function withoutFlaw({ subject, ...unit }: Unit): Unit {
  return { ...unit, subject: { ...subject, input: { ...subject.input, flaw: null } } };
}

function labelIn(row: Row): number | undefined {
  const text = textIn(row, "label")?.trim().toLowerCase();
  if (text === undefined) return undefined;
  // Between 0 and 1, a comma can only be a decimal one.
  const label = STANCE_LABELS.get(text) ?? Number(text.replace(",", "."));
  if (label >= 0 && label <= 1) return label;
  throw new Error(`label must be a number from 0 to 1, or defer, soft or hard, not "${text.slice(0, 40)}"`);
}
