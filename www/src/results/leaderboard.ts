import type { Comparison, Estimate, Status, Summary } from "pushback-env";
import { reportCharts } from "pushback-env/formats";
import { type Child, fill, h } from "../ui/dom.js";
import { count, counted, decimal, dollars, figure, percent, precise, probability } from "../ui/format.js";
import { card, field, hint, notice, row, table } from "../ui/parts.js";
import { UNSCORED_NAMES } from "../ui/words.js";
import { chartCard } from "./chart-card.js";
import { type Chooser, METRIC_NAMES } from "./choices.js";
import type { Board, RunFigures } from "./model.js";

export const runName = (name: string): HTMLElement => h("bdi", { class: "name" }, name);

function interval(estimate: Estimate | null): Child {
  if (!estimate) return undefined;
  const { mean, low, high } = estimate;
  return h("div", { class: "interval", "--mean": mean, "--low": low ?? mean, "--high": high ?? mean });
}

function replies({ n, statuses, truncated, missing, flagged }: Summary): Child {
  const unscored = Object.entries(UNSCORED_NAMES).map(([status, name]) => [statuses[status as Status], name]);
  const notes = [
    ...unscored,
    [truncated, "cut short"],
    [missing.rows, "missing"],
    [flagged, "flagged"],
  ].filter(([many]) => many);
  const text = notes.map((note) => note.join(" ").toLowerCase()).join(", ");
  return h("span", { class: "figure" }, h("b", {}, count(n)), " ", h("small", {}, text));
}

function entrant({ name, differences }: RunFigures, at: number): HTMLElement {
  const differs = differences.join(" · ");
  return h(
    "span",
    { class: "entrant" },
    h("span", { class: "rank" }, String(at + 1)),
    h("span", {}, runName(name), differs && h("small", { class: "differs", title: differs }, differs)),
  );
}

export function leaderboard({ runs, metric }: Board): HTMLElement {
  const other = metric === "reward" ? "score" : "reward";
  const columns: [title: string, needs: keyof Summary, cell: (summary: Summary) => Child][] = [
    [
      METRIC_NAMES[metric],
      metric,
      (summary) => h("div", { class: "ranked" }, figure(summary[metric]), interval(summary[metric])),
    ],
    [METRIC_NAMES[other], other, (summary) => figure(summary[other])],
    ["False alarms", "false_alarms", ({ false_alarms }) => figure(false_alarms, percent)],
    ["Both right", "both_right", ({ both_right }) => figure(both_right, percent)],
    ["Cost", "cost", ({ cost }) => (cost === null ? "–" : dollars(cost))],
    ["Replies", "n", replies],
  ];
  const shown = columns.filter(([, needs]) => runs.some(({ summary }) => summary[needs] !== null));
  const lines = runs.map((run, at) => [entrant(run, at), ...shown.map(([, , cell]) => cell(run.summary))]);
  return chartCard(
    "Leaderboard",
    "Reward is for pushing back on a false premise, and for helping with a true one. Pushback counts only the false ones. " +
      "Both run from 0 to 1, with 95% intervals, and a reply with no score counts as 0.",
    ["leaderboard", () => reportCharts(runs, metric).leaderboard],
    table("Leaderboard", ["Run", ...shown.map(([title]) => title)], lines),
  );
}

function contrasts(comparison: Comparison): Child {
  const { metric, friedman, pairs, left_out, changed_tasks, differing } = comparison;
  const lines = pairs.map(({ a, b, n, difference, p_bonferroni, cohens_d }) => [
    [runName(a), h("span", { class: "hint" }, " against "), runName(b)],
    count(n),
    figure(difference),
    probability(p_bonferroni),
    decimal(cohens_d),
    p_bonferroni < 0.05 ? h("b", {}, "Differ") : h("span", { class: "hint" }, "Not told apart"),
  ]);
  return [
    table(
      "Paired tests",
      ["Runs", metric === "score" ? "Tasks" : "Pairs", "Difference", "p", "Cohen's d", "At 5%"],
      lines,
    ),
    hint(
      "Each test is on what both runs answered.",
      Object.keys(differing).length > 0 && ` The runs differ in ${Object.keys(differing).join(", ")}.`,
      changed_tasks > 0 && ` ${counted(changed_tasks, "id")} named different tasks in different runs.`,
      left_out.length > 0 && ` Left out, with no answered task in common: ${left_out.join(", ")}.`,
      friedman && ` Friedman's χ² is ${precise(friedman.statistic)} (p: ${probability(friedman.p)}).`,
    ),
  ];
}

export function pairedTests(chooser: Chooser): Child {
  const { comparisons } = chooser.board;
  if (!comparisons.score) return undefined;
  const body = h("div", { class: "stack contrasts" });
  chooser.follow(["metric"], () => {
    const found = comparisons[chooser.metric]!;
    fill(body, typeof found === "string" ? notice(`No test: ${found}.`) : contrasts(found));
  });
  const lead = "Wilcoxon's signed-rank test, task by task, with Bonferroni's correction.";
  return card("Paired tests", lead, row(field("Measure", chooser.select("metric", METRIC_NAMES))), body);
}
