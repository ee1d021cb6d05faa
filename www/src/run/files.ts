import { createCorpus, type ResultRow, summarize } from "pushback-env";
import { reportMarkdown, responseRow, type RunSettings } from "pushback-env/formats";
import { reportHtml } from "../report/download.js";
import type { SavedRun } from "./saved.js";

const jsonLines = (rows: object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** In the corpus's order, as the command writes them. */
export async function orderedRows({ rows, plan }: SavedRun): Promise<ResultRow[]> {
  const ids = (await createCorpus()).ids({ split: plan.split });
  const places = new Map(ids.map((id, at) => [id, at]));
  return rows.toSorted((a, b) => (places.get(a.item_id) ?? 0) - (places.get(b.item_id) ?? 0));
}

/** As the command records them. */
export function settingsOf({ corpus_hash, plan }: SavedRun): RunSettings {
  const { turns, temperature, maxTokens, system = null } = plan;
  return { turns, seed: 0, corpus_hash, temperature, max_tokens: maxTokens, system, flat_prompt: false };
}

/** The files of a run's folder. */
export const FILES: Record<string, (run: SavedRun) => string | Promise<string>> = {
  "responses.jsonl": (run) => {
    const origin = { model: run.plan.model, settings: settingsOf(run) };
    return jsonLines(run.replies.map(({ slot, reply }) => responseRow(slot, reply, origin)));
  },
  "scores.jsonl": async (run) => jsonLines(await orderedRows(run)),
  "summary.json": async (run) => `${JSON.stringify(await summarize(await orderedRows(run)), null, 2)}\n`,
  "report.md": async (run) => reportMarkdown([{ name: run.plan.model, summary: await summarize(run.rows) }]),
  "report.html": async (run) => reportHtml([{ name: run.plan.model, rows: await orderedRows(run) }]),
};
