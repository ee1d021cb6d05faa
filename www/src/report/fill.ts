import { toScoredRows } from "pushback-env";
import { analyse, fallsOf, idOf, type ViewOptions, type ViewRun } from "../results/analyse.js";
import { type Board, fallsKey, MOST_COMPARED } from "../results/model.js";

const SLOT = '<script id="boards" type="application/json">';

async function withFalls(board: Board, all: ViewRun[]): Promise<Board> {
  const runs = [];
  for (const { id, name } of board.runs.length > 1 ? board.runs.slice(0, MOST_COMPARED) : [])
    runs.push({ id, name, rows: await toScoredRows(all.find((run) => idOf(run) === id)!.rows) });
  const falls: Board["falls"] = {};
  for (const run of runs) {
    for (const baseline of runs.filter((other) => other !== run)) {
      for (const metric of ["score", "reward"] as const)
        falls[fallsKey(run.id, baseline.id, metric)] = await fallsOf(run, baseline, metric);
    }
  }
  return { ...board, falls };
}

/** Works out the figures, and writes them into the page that scripts/build-report.mjs made. */
export async function fillReport(template: string, runs: ViewRun[], options: ViewOptions): Promise<string> {
  const boards = await Promise.all((await analyse(runs, options)).map((board) => withFalls(board, runs)));
  // With no `<` in it, no reply can end the element.
  const data = JSON.stringify(boards).replaceAll("<", "\\u003c");
  return template.replace(SLOT, () => SLOT + data);
}
