// Which earlier scores `score` may replace: only those of the same input.
import { hash } from "node:crypto";
import { basename, dirname, relative, sep } from "node:path";
import type { GraderInfo } from "../api/grader.js";
import { PushbackError } from "../errors.js";
import { isScored, type Row } from "../importers/row.js";
import { kindOf } from "./files.js";
import { firstRowOf, isRunFile } from "./output.js";

/**
 * Tells inputs of one name apart, without saying where their author keeps them. A file is known by the way to it
 * from its scores, so it may be edited and both may be moved. A pipe has only its content to be known by.
 */
export function inputMark(input: string, out: string, contentHash: string): string {
  const path = input.startsWith("hf:") ? input : relative(dirname(out), input).replaceAll(sep, "/");
  return hash("sha256", input === "-" ? contentHash : path).slice(0, 16);
}

interface Scoring {
  input: string;
  mark: string;
  grader: GraderInfo;
  /** Whether the user named the output. */
  named: boolean;
}

function isFrom({ read_from, read_from_hash }: Row, { input, mark }: Scoring): boolean {
  // In a .csv, one that looks like a number starts with an apostrophe.
  if (read_from_hash) return String(read_from_hash).endsWith(mark);
  const name = input.startsWith("hf:") ? input : basename(input);
  return [":", ",", "/", sep].some((next) => String(read_from).startsWith(name + next));
}

/** Another grader's scores, or a file that holds none, go only if the user named it and it is not a run's. */
export async function checkReplaceable(out: string, scoring: Scoring): Promise<void> {
  if (!kindOf(out)) return;
  const refuse = (problem: string): never => {
    const advice = "name another output with --out, or delete it";
    throw new PushbackError("invalid_input", `${out} exists, and ${problem}: ${advice}`);
  };
  const { input, grader, named } = scoring;
  const row = (await firstRowOf(out)) ?? {};
  const chosen = named && !(await isRunFile(out));
  if (chosen && !isScored(row)) return;
  if (!chosen && (row.grader !== grader.grader || row.model_hash !== grader.model_hash))
    refuse("is not this grader's");
  if (!isFrom(row, scoring))
    refuse(`was not scored from ${input === "-" ? "this input" : input} by \`score\``);
}
