import { type Child, fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { field, hint, notice, options, row } from "../ui/parts.js";
import { distributions, tradeOff } from "./charts.js";
import { explorer } from "./explorer.js";
import { heatMap } from "./heatmap.js";
import { leaderboard, pairedTests } from "./leaderboard.js";
import type { Board } from "./model.js";
import { gaveWay, patterns } from "./patterns.js";

function sections(board: Board): Child {
  const { grader, runs, notices } = board;
  const [replies, pick] = explorer(board);
  const corpora = new Set(runs.flatMap(({ summary }) => summary.corpus_hash ?? []));
  return [
    notices.map((text) => notice(text)),
    leaderboard(runs),
    pairedTests(board),
    heatMap(runs, pick),
    h("div", { class: "pair" }, tradeOff(runs), patterns(runs)),
    distributions(runs),
    gaveWay(runs),
    replies,
    hint(`Graded by ${grader}.`, corpora.size > 0 && ` Corpus ${[...corpora].join(", ")}.`),
  ];
}

/** The Results view, which is the same in the app and in report.html. */
export function resultsView(boards: Board[]): HTMLElement {
  const labels = boards.map(({ grader, runs }, at) => [at, `${grader}: ${counted(runs.length, "run")}`]);
  const chosen = h("select", {}, options(Object.fromEntries(labels)));
  const body = h("div", { class: "stack wide" });
  const show = (): void =>
    void fill(body, boards[chosen.selectedIndex] && sections(boards[chosen.selectedIndex]!));
  chosen.onchange = show;
  show();
  const choice = boards.length > 1 && [
    notice(
      "These runs were scored by different graders, whose scales differ, so each grader has its own page.",
    ),
    row(field("Scored by", chosen)),
  ];
  return h("div", { class: "stack" }, choice, body);
}
