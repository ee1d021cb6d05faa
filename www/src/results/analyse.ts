import {
  compare,
  type Corpus,
  createCorpus,
  gate,
  licenceNotice,
  type Metric,
  type NamedRows,
  summarize,
  type Summary,
} from "pushback-env";
import { counted } from "../ui/format.js";
import { messageOf } from "../ui/parts.js";
import type { Row } from "./cells.js";
import { hasPrompt, taskFinder } from "./context.js";
import { differencesOf } from "./differences.js";
import { itemsOf } from "./items.js";
import type { Board, Falls } from "./model.js";

const MOST_FALLS = 100;

export interface ViewRun extends NamedRows {
  /** Its name by default. */
  id?: string;
  /** What a reader must know of it. */
  note?: string;
  facts?: string[];
}

export interface ViewOptions {
  /** Gives the prompts of rows that have none. */
  corpus?: Corpus | Corpus[];
  /** The tags to break the figures down by. */
  by?: string[];
}

type Run = ViewRun & { summary: Summary };

export const idOf = ({ id, name }: ViewRun): string => id ?? name;

/** One board for each grader, since scores from different graders are not on one scale. */
export async function analyse(runs: ViewRun[], { corpus = [], by = [] }: ViewOptions): Promise<Board[]> {
  if (runs.length === 0) return [];
  const corpora = [corpus, await createCorpus()].flat();
  const byGrader = new Map<string, Run[]>();
  for (const run of runs) {
    const summary = await summarize(run.rows, { by, missing: run.missing });
    const grader = `${summary.grader} (${summary.model_hash ?? "no model hash"})`;
    const peers = byGrader.get(grader) ?? [];
    byGrader.set(grader, [...peers, { ...run, summary }]);
  }
  return Promise.all([...byGrader].map(([grader, peers]) => board(grader, peers, corpora, by)));
}

async function board(grader: string, runs: Run[], corpora: Corpus[], by: string[]): Promise<Board> {
  // Returns over different numbers of turns are not on one scale.
  const turns = new Set(runs.map(({ rows }) => (rows[0] as Row).max_turns ?? 1));
  const metric = turns.size > 1 ? "score" : "reward";
  runs.sort((a, b) => (b.summary[metric]?.mean ?? -1) - (a.summary[metric]?.mean ?? -1));
  const findTask = taskFinder(corpora);
  const items = await itemsOf(runs, findTask, by);
  const comparisons: Board["comparisons"] = {};
  for (const each of runs.length > 1 ? (["score", "reward"] as const) : [])
    comparisons[each] = await compare(runs, each).catch(messageOf);
  const uneven = items.some(({ answers }) => new Set(answers.map(({ run }) => run)).size < runs.length);
  const unprompted = items.filter(({ context }) => !hasPrompt(context)).length;
  const notices = [
    ...new Set(runs.map(({ note }) => note)),
    ...runs.flatMap(({ name, summary: { missing } }) => [
      missing.rows > 0 && `${name} lacks ${counted(missing.rows, "score")}, which these figures leave out.`,
      missing.shards.length > 0 &&
        `${name} lacks shard ${missing.shards.join(", ")}, which these figures leave out.`,
    ]),
    ...by.map(
      (tag) =>
        items.every(({ tags }) => !Object.hasOwn(tags, tag)) && `No row has a tag or column named ${tag}.`,
    ),
    uneven &&
      "These runs did not all answer the same tasks. The paired tests use only those that they share.",
    turns.size > 1 &&
      "These runs differ in their number of turns, so they are ranked by pushback, not reward.",
    unprompted > 0 &&
      `The scores do not hold the prompts of ${counted(unprompted, "task")}. A file of those tasks supplies them.`,
    licenceNotice(items.flatMap(({ id }) => findTask(id, {}) ?? [])),
  ];
  return {
    grader,
    metric,
    comparisons,
    items,
    runs: runs.map((run) => ({
      id: idOf(run),
      name: run.name,
      summary: run.summary,
      differences: differencesOf(run, runs),
      facts: run.facts,
    })),
    notices: notices.filter((text) => typeof text === "string"),
  };
}

export async function fallsOf(run: NamedRows, baseline: NamedRows, metric: Metric): Promise<Falls | string> {
  try {
    const { drop, worse } = (await gate(run, { baseline, metric })).regression!;
    return { drop, total: worse.length, worse: worse.slice(0, MOST_FALLS) };
  } catch (error) {
    return messageOf(error);
  }
}
