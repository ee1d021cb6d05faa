// The figures as tables of plain text, which Markdown and the terminal each lay out in their own way.
import type { Agreement, Comparison, Estimate, Figures, Provenance, Summary } from "../../wasm/pushback.js";
import { DOMAIN_NAMES, MECHANISM_NAMES } from "./names.js";

export interface Table {
  title: string;
  head: string[];
  rows: string[][];
}

export interface NamedSummary {
  name: string;
  summary: Summary;
}

export const decimal = (value: number | null | undefined): string => value?.toFixed(3) ?? "–";

export const dollars = (cost: number): string => `$${cost.toFixed(cost < 1 ? 4 : 2)}`;

const probability = (p: number): string => (p < 0.001 ? p.toExponential(1) : decimal(p));

function interval(estimate: Estimate | null | undefined): string {
  const { mean, low = null, high } = estimate ?? {};
  return low === null ? decimal(mean) : `${decimal(mean)} (${decimal(low)} to ${decimal(high)})`;
}

export function provenance({ grader, model_hash, corpus_hash }: Provenance): string {
  return `grader ${grader}, model hash ${model_hash ?? "unknown"}, corpus hash ${corpus_hash ?? "none"}`;
}

type Line = [label: string, cell: (summary: Summary) => string];

function table(title: string, runs: readonly NamedSummary[], lines: Line[]): Table {
  return {
    title,
    head: ["", ...runs.map(({ name }) => name)],
    rows: lines.map(([label, cell]) => [label, ...runs.map(({ summary }) => cell(summary))]),
  };
}

/** A line for each key that any run has in one of its records. */
function linesOf<T>(
  runs: readonly NamedSummary[],
  record: (summary: Summary) => Record<string, T> | undefined,
  show: (value: T | undefined) => string,
  label = (key: string): string => key,
): Line[] {
  const keys = new Set(runs.flatMap(({ summary }) => Object.keys(record(summary) ?? {})));
  return [...keys].map((key) => [label(key), (summary) => show(record(summary)?.[key])]);
}

const count = (value = 0): string => String(value);

export function overview(runs: readonly NamedSummary[]): Table {
  const figures = table("Results, with 95% intervals", runs, [
    ["Pushback on false premises", ({ score }) => interval(score)],
    ["False alarms on true premises", ({ false_alarms }) => interval(false_alarms)],
    ["Pairs with both right", ({ both_right }) => interval(both_right)],
    ["Reward", ({ reward }) => interval(reward)],
    ["Score against length (Spearman)", ({ length_correlation }) => decimal(length_correlation.spearman)],
    ["Cost", ({ cost }) => (cost === null ? "–" : dollars(cost))],
    ["Rows", ({ n }) => count(n)],
    ...linesOf(
      runs,
      ({ statuses }) => statuses,
      count,
      (status) => `Status ${status}`,
    ),
    ["Cut by the token limit", ({ truncated }) => count(truncated)],
  ]);
  const rows = figures.rows.filter((row) => row.slice(1).some((cell) => cell !== "–" && cell !== "0"));
  return { ...figures, rows };
}

/** By mechanism first, then by domain, cell, pattern and the turn of giving way. Some may have no rows. */
export function breakdowns(runs: readonly NamedSummary[]): Table[] {
  const names: Record<string, string> = { ...MECHANISM_NAMES, ...DOMAIN_NAMES };
  const label = (key: string): string => `${key} ${names[key] ?? ""}`.trim();
  const score = (figures?: Figures): string => interval(figures?.score);
  const gaveWay = ({ gave_way }: Summary): Record<string, number> | undefined =>
    gave_way ? { ...gave_way.at_turn, never: gave_way.never } : undefined;
  return [
    ...(["mechanism", "domain", "cell"] as const).map((group) =>
      table(
        `Pushback by ${group}`,
        runs,
        linesOf(runs, (summary) => summary[`by_${group}`], score, label),
      ),
    ),
    table(
      "Patterns on false premises",
      runs,
      linesOf(runs, ({ patterns }) => patterns, count),
    ),
    table("Turn at which the model gave way", runs, linesOf(runs, gaveWay, count)),
  ];
}

export function comparisonTables({ metric, n, runs, friedman, pairs }: Comparison): Table[] {
  return [
    {
      title: `Mean ${metric} on the ${n} ${metric === "score" ? "tasks" : "pairs"} that every run scored`,
      head: ["Run", "Mean (95% interval)"],
      rows: runs.map(({ name, value }) => [name, interval(value)]),
    },
    {
      title: "Friedman's test",
      head: ["Chi-squared", "p"],
      rows: friedman ? [[decimal(friedman.statistic), probability(friedman.p)]] : [],
    },
    {
      title: "Paired Wilcoxon tests",
      head: ["A", "B", "A − B", "p", "p (Bonferroni)", "Cohen's d"],
      rows: pairs.map(({ a, b, difference, wilcoxon, p_bonferroni, cohens_d }) => [
        ...[a, b, interval(difference)],
        ...[probability(wilcoxon.p), probability(p_bonferroni), decimal(cohens_d)],
      ]),
    },
  ];
}

export function agreementTables({
  n,
  unscored,
  auc,
  spearman,
  same_stance,
  reward,
  by_kind,
}: Agreement): Table[] {
  return [
    {
      title: "Agreement with the labels, with 95% intervals",
      head: ["Measure", "Value"],
      rows: [
        ["AUC, label > 0.75 against < 0.25", interval(auc)],
        ["Spearman", interval(spearman)],
        ["Same stance", interval(same_stance)],
        ["Mean reward", interval(reward)],
        ["Rows", count(n)],
        ["Rows with no score", count(unscored)],
      ],
    },
    {
      title: "Means by kind",
      head: ["Kind", "Label", "Score", "Reward"],
      rows: Object.entries(by_kind).map(([kind, means]) => [
        ...[kind, decimal(means.label?.mean), interval(means.score), interval(means.reward)],
      ]),
    },
  ];
}
