import { type Child, fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { button, field, hint, notice, row, select } from "../ui/parts.js";
import { distributions, tradeOff } from "./charts.js";
import { type Choices, Chooser, show } from "./choices.js";
import { explorer } from "./explorer.js";
import { flagged } from "./flagged.js";
import { heatMap } from "./heatmap.js";
import { leaderboard, pairedTests } from "./leaderboard.js";
import type { Board, FindFalls } from "./model.js";
import { gaveWay, patterns } from "./patterns.js";
import { review } from "./review.js";

export interface ViewState {
  /** The view changes them in place. */
  choices: Choices;
  onChoice?: () => void;
  findFalls: FindFalls;
}

function figures(chooser: Chooser, findFalls: FindFalls): Child {
  const { board } = chooser;
  const { runs } = board;
  const replies = explorer(chooser);
  const goToReplies = (): void => {
    replies.focus({ preventScroll: true });
    replies.scrollIntoView();
  };
  const charts = [tradeOff(runs), patterns(runs)].filter(Boolean);
  return [
    flagged(board),
    leaderboard(board),
    heatMap(chooser, findFalls, goToReplies),
    pairedTests(chooser),
    charts.length > 0 && h("div", { class: "pair" }, charts),
    distributions(runs),
    gaveWay(runs),
    replies,
  ];
}

function provenance({ grader, runs }: Board): HTMLElement {
  const corpora = new Set(runs.flatMap(({ summary }) => summary.corpus_hash ?? []));
  return hint(`Graded by ${grader}.`, corpora.size > 0 && ` Corpus ${[...corpora].join(", ")}.`);
}

/** The Results view, which is the same in the app and in report.html. */
export function resultsView(boards: Board[], { choices, onChoice, findFalls }: ViewState): HTMLElement {
  const labels = boards.map(({ grader, runs }) => [grader, `${grader}: ${counted(runs.length, "run")}`]);
  const grader = select(Object.fromEntries(labels));
  const modes = [false, true].map((reviewing) =>
    button(reviewing ? "Review and label" : "Figures and replies", () => {
      choose({ reviewing });
      // Labelling is by keyboard, so the whole reply should be in view.
      if (reviewing) body.querySelector(".card")!.scrollIntoView();
    }),
  );
  const body = h("div", { class: "stack wide" });

  function choose(changes: Partial<Choices>): void {
    Object.assign(choices, changes);
    onChoice?.();
    draw();
  }
  function draw(): void {
    show(grader, choices.grader);
    for (const [at, mode] of modes.entries()) mode.ariaPressed = String(choices.reviewing === (at === 1));
    const board = boards[grader.selectedIndex]!;
    const chooser = new Chooser(board, choices, () => onChoice?.());
    fill(
      body,
      board.notices.map((text) => notice(text)),
      choices.reviewing ? review(chooser) : figures(chooser, findFalls),
      provenance(board),
    );
  }

  if (boards.length === 0) return body;
  grader.onchange = () => choose({ grader: grader.value });
  draw();
  const choice = boards.length > 1 && [
    notice(
      "These runs were scored by different graders, whose scales differ, so each grader has its own page.",
    ),
    row(field("Scored by", grader)),
  ];
  return h("div", { class: "stack" }, choice, h("div", { class: "modes" }, modes), body);
}
