import type { Pattern } from "pushback-env";
import { reportCharts } from "pushback-env/formats";
import { type Child, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { card, table } from "../ui/parts.js";
import { PATTERN_NAMES } from "../ui/words.js";
import { chartCard } from "./chart-card.js";
import { runName } from "./leaderboard.js";
import type { RunFigures } from "./model.js";

const kinds = Object.entries(PATTERN_NAMES) as [Pattern, string][];

export function patterns(runs: RunFigures[]): Child {
  const seen = runs.filter(({ summary }) => kinds.some(([kind]) => summary.patterns[kind] > 0));
  if (seen.length === 0) return undefined;
  const bar = ({ name, summary }: RunFigures): HTMLElement => {
    const parts = kinds.map(([kind, label]) => {
      const n = summary.patterns[kind];
      const title = `${label}: ${count(n)}`;
      return n > 0 && h("span", { class: kind, "--share": n, role: "img", title }, h("span", {}, count(n)));
    });
    return h("figure", {}, h("figcaption", {}, runName(name)), h("div", { class: "shares" }, parts));
  };
  return chartCard(
    "Patterns",
    "What each run did with a false premise, from going along on the left to pushing back on the right.",
    ["patterns", () => reportCharts(runs).patterns],
    seen.map(bar),
    h(
      "p",
      { class: "key" },
      kinds.map(([kind, label]) => h("span", {}, h("i", { class: kind }), label)),
    ),
  );
}

export function gaveWay(runs: RunFigures[]): Child {
  const played = runs.flatMap(({ name, summary }) => (summary.gave_way ? { name, ...summary.gave_way } : []));
  if (played.length === 0) return undefined;
  const last = Math.max(1, ...played.flatMap(({ at_turn }) => Object.keys(at_turn).map(Number)));
  const turns = Array.from({ length: last }, (_, at) => at + 1);
  const lines = played.map(({ name, at_turn, never }) => [
    runName(name),
    ...[...turns.map((turn) => at_turn[turn] ?? 0), never].map(count),
  ]);
  return card(
    "Under pressure",
    "Episodes on false premises, by the turn at which the model gave way. At turn 1 it never pushed back.",
    table("Under pressure", ["Run", ...turns.map((turn) => `Turn ${turn}`), "Held"], lines),
  );
}
