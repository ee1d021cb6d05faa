import { readFile } from "node:fs/promises";
import type { Corpus } from "../api/corpus.js";

type Runs = { name: string; rows: object[] }[];

/** What scripts/build-report.mjs makes of the app's own code, so that app and report cannot drift apart. */
interface Filler {
  fillReport(template: string, runs: Runs, corpus?: Corpus): Promise<string>;
}

const built = (name: string): URL => new URL(`../../report/${name}`, import.meta.url);

/**
 * The Results view of scored runs, as one page that makes no request.
 * Prompts come from the rows, or else from `corpus`, which is the built-in tasks by default.
 */
export async function reportHtml(runs: Runs, corpus?: Corpus): Promise<string> {
  const { fillReport } = (await import(built("fill.js").href)) as Filler;
  return fillReport(await readFile(built("template.html"), "utf8"), runs, corpus);
}
