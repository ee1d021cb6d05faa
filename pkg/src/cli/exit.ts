import type { Metric, Summary } from "../../wasm/pushback.js";
import { decimal } from "../formats/tables.js";
import { note } from "./terminal.js";

export const EXIT = { checkFailed: 1, stopped: 2, incomplete: 3 };

export interface BarFlags {
  failUnder?: number;
  metric: Metric;
}

/** A run with nothing scored fails too. */
export function holdToBar(summary: Summary, { failUnder, metric }: BarFlags): void {
  const mean = summary[metric]?.mean;
  if (failUnder === undefined || (mean !== undefined && mean >= failUnder)) return;
  note(`The mean ${metric} (${mean === undefined ? "none" : decimal(mean)}) does not reach ${failUnder}.`);
  process.exitCode = EXIT.checkFailed;
}
