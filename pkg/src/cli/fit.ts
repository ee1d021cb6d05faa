// `validate --fit`.
import type { Labelled } from "../../wasm/pushback.js";
import { checkCanFit, fitLastLayer, type FitResult } from "../api/fit.js";
import { PushbackError } from "../errors.js";
import { fitTable, WHY_DECLINED } from "../formats/validation.js";
import { readFitted } from "../loading/fitted.js";
import { kindOf, writeJson } from "./files.js";
import { graderChoice, type GraderFlags } from "./grader.js";
import { print, printTables } from "./terminal.js";

export interface SavedFit extends Omit<FitResult, "weights"> {
  /** Null where nothing was written. */
  file: string | null;
}

export async function checkFitFlags(file: string, flags: GraderFlags): Promise<void> {
  const refuse = (problem: string): never => {
    throw new PushbackError("invalid_input", `--fit ${problem}`);
  };
  if (graderChoice(flags) !== "stance") refuse("refits the stance grader, and no other");
  if (flags.judgeModel) refuse("needs the grader's own reading of every reply, so it takes no judge");
  if (file.trim() === "" || file === "-" || kindOf(file) === "folder")
    refuse("takes the name of a file to write");
  if (kindOf(file) === "file" && !(await readFitted(file, {}).catch(() => undefined)))
    refuse(`would overwrite ${file}, which is not an earlier fit: name another file`);
}

export const checkLabels = (groups: string[], { weights }: GraderFlags): Promise<void> =>
  checkCanFit(groups, { weights });

export async function fitAndSave(file: string, rows: Labelled[], flags: GraderFlags): Promise<SavedFit> {
  const { weights, ...fit } = await fitLastLayer(rows, { weights: flags.weights });
  if (weights) await writeJson(file, weights);
  return { ...fit, file: weights && file };
}

export function printFit(fit: SavedFit, { weights = [] }: GraderFlags): void {
  printTables([fitTable(fit)]);
  if (fit.declined) return print(`Declined, and nothing was written: ${WHY_DECLINED[fit.declined]}.`);
  const flags = [...weights, fit.file].map((source) => `--weights ${source}`).join(" ");
  print(`Wrote ${fit.file}. Grade with ${flags}, and run \`pushback audit\` with it before you train.`);
}
