import { compare, type Corpus, createCorpus, licenceNotice, summarize, type Task } from "pushback-env";
import { messageOf } from "../ui/parts.js";
import { itemsOf } from "./items.js";
import type { Board, NamedRows, RunFigures } from "./model.js";

type Run = NamedRows & RunFigures;

/** Gives a name that is already taken a number. */
export function freeName(wanted: string, others: { name: string }[]): string {
  let name = wanted;
  for (let copy = 2; others.some((other) => other.name === name); copy++) name = `${wanted} (${copy})`;
  return name;
}

/** One board for each grader, since scores from different graders are not on one scale. */
export async function analyse(runs: NamedRows[], corpus?: Corpus): Promise<Board[]> {
  const tasks = [...(await createCorpus()).tasks(), ...(corpus?.tasks() ?? [])];
  const byGrader = new Map<string, Run[]>();
  for (const { name, rows } of runs) {
    const summary = await summarize(rows);
    const grader = `${summary.grader} (${summary.model_hash ?? "no model hash"})`;
    const peers = byGrader.get(grader) ?? [];
    byGrader.set(grader, [...peers, { name: freeName(name, peers), rows, summary }]);
  }
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return Promise.all([...byGrader].map(([grader, peers]) => board(grader, peers, byId)));
}

async function board(grader: string, runs: Run[], tasks: Map<string, Task>): Promise<Board> {
  runs.sort((a, b) => (b.summary.score?.mean ?? -1) - (a.summary.score?.mean ?? -1));
  const items = itemsOf(runs, tasks);
  const comparisons: Board["comparisons"] = {};
  for (const metric of runs.length > 1 ? (["score", "reward"] as const) : [])
    comparisons[metric] = await compare(runs, metric).catch(messageOf);
  const uneven = items.some(({ answers }) => new Set(answers.map(({ run }) => run)).size < runs.length);
  const notices = [
    uneven &&
      "These runs did not all answer the same tasks. The paired tests use only those that they share.",
    licenceNotice(items.flatMap(({ id }) => tasks.get(id) ?? [])),
  ];
  return {
    ...{ grader, comparisons, items },
    runs: runs.map(({ name, summary }) => ({ name, summary })),
    notices: notices.filter((text) => typeof text === "string"),
  };
}
