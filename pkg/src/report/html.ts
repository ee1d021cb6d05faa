import { readFile } from "node:fs/promises";
import type { Corpus } from "../api/corpus.js";
import type { NamedRows } from "../api/stats.js";

/** `corpus` gives the prompts of rows that have none, beside the built-in tasks. */
export interface ReportOptions {
  by?: string[];
  corpus?: Corpus | Corpus[];
}

/** What scripts/build-report.mjs makes of the app's own code, so that app and report cannot drift apart. */
interface Filler {
  fillReport(template: string, runs: NamedRows[], options: ReportOptions): Promise<string>;
}

const built = (name: string): URL => new URL(`../../report/${name}`, import.meta.url);

/** The Results view of scored runs, as one page that makes no request. */
export async function reportHtml(runs: NamedRows[], options: ReportOptions = {}): Promise<string> {
  const { fillReport } = (await import(built("fill.js").href)) as Filler;
  return fillReport(await readFile(built("template.html"), "utf8"), runs, options);
}
