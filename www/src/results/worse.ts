import { type Child, fill, h } from "../ui/dom.js";
import { count, counted, precise, range } from "../ui/format.js";
import { hint, notice } from "../ui/parts.js";
import { type Chooser, METRIC_NAMES } from "./choices.js";
import { entry, runChip } from "./entry.js";
import type { Falls, FindFalls } from "./model.js";
import { pager } from "./pager.js";

const PAGE = 5;

/** The tasks on which the chosen run does worse than its baseline, as `pushback compare --baseline` lists them. */
export function worse(chooser: Chooser, findFalls: FindFalls): HTMLElement {
  const { runs, items } = chooser.board;
  const place = h("div", { class: "stack worse" });
  let latest = 0;

  function list({ drop, total, worse }: Falls, run: number, baseline: number): Child {
    if (!drop) return hint("These two runs have no scored task in common.");
    const [now, before, metric] = [runs[run]!.name, runs[baseline]!.name, METRIC_NAMES[chooser.metric]];
    const shared = items.filter(({ answers }) =>
      [run, baseline].every((at) => answers.some((answer) => answer.run === at)),
    );
    const byId = new Map(shared.map((item) => [item.id, item]));
    const listed = worse.filter(({ id }) => byId.has(id));
    const pages = pager<Falls["worse"][number]>(PAGE, "task", (fall) => {
      const item = byId.get(fall.id)!;
      const answers = [baseline, run].flatMap((at) => item.answers.filter((answer) => answer.run === at));
      return entry(item, answers, runs, [runChip(fall.before, before), "→", runChip(fall.after, now)]);
    });
    pages.show(listed);
    const { mean, low, high, n } = drop;
    const change = { mean: -mean, low: high && -high, high: low && -low, n };
    const interval = range(change) && ` (${range(change)})`;
    return [
      h(
        "header",
        {},
        h("h3", {}, total === 0 ? "No task got worse" : `${counted(total, "task")} got worse`),
        hint(
          `${metric} changed by ${precise(change.mean)}${interval} a task, on average.`,
          total > 0 &&
            (total > listed.length
              ? ` These are the ${count(listed.length)} largest falls.`
              : " The largest fall is first."),
        ),
      ),
      total > 0 && pages.parts,
    ];
  }
  async function draw(): Promise<void> {
    const [turn, { run, baseline, metric }] = [++latest, chooser];
    fill(place);
    if (baseline === undefined) return;
    const found = await findFalls(runs[run]!.id, runs[baseline]!.id, metric);
    if (turn !== latest) return;
    fill(
      place,
      typeof found === "string" ? notice(`No list of what got worse: ${found}.`) : list(found, run, baseline),
    );
  }

  chooser.follow(["run", "baseline", "metric"], () => void draw());
  return place;
}
