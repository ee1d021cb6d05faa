import * as Plot from "@observablehq/plot";
import { reportCharts } from "pushback-env/formats";
import { type Child, fill, h } from "../ui/dom.js";
import { count, decimal, percent } from "../ui/format.js";
import { card, hint } from "../ui/parts.js";
import { chartCard } from "./chart-card.js";
import { runName } from "./leaderboard.js";
import type { RunFigures } from "./model.js";

/** Drawn at its true width, so that its text is as large on a phone as anywhere. */
function chart(height: number, options: Plot.PlotOptions): HTMLElement {
  const place = h("div", { class: "chart", "--height": `${height}px` });
  new ResizeObserver(() => {
    const width = place.clientWidth;
    if (width > 0) fill(place, Plot.plot({ ...options, width, height, style: "font: inherit" }));
  }).observe(place);
  return place;
}

const tint = (score: number): string =>
  `color-mix(in oklab, var(${score < 0.5 ? "--along" : "--push"}) ${Math.abs(score - 0.5) * 200}%, var(--edge))`;

export function distributions(runs: RunFigures[]): Child {
  const scored = runs.filter(({ summary }) => summary.score);
  if (scored.length === 0) return undefined;
  const histogram = ({ name, summary: { histogram, length_correlation } }: RunFigures): HTMLElement => {
    const bins = histogram.map((n, at) => ({
      n,
      x1: at / histogram.length,
      x2: (at + 1) / histogram.length,
    }));
    const bars = Plot.rectY(bins, {
      x1: "x1",
      x2: "x2",
      y: "n",
      insetLeft: 1,
      ry2: 2,
      fill: ({ x1, x2 }) => tint((x1 + x2) / 2),
      title: ({ n, x1, x2 }) => `${count(n)} from ${decimal(x1)} to ${decimal(x2)}`,
    });
    return h(
      "figure",
      {},
      h("figcaption", {}, runName(name)),
      chart(130, {
        ariaLabel: `Scores of ${name}`,
        marginTop: 10,
        marginBottom: 22,
        marginRight: 10,
        color: { type: "identity" },
        x: { domain: [0, 1], ticks: [0, 0.5, 1], label: null },
        y: {
          ticks: 3,
          tickFormat: (n) => (Number.isInteger(n) ? count(n) : ""),
          tickSize: 0,
          grid: true,
          label: null,
        },
        marks: [bars],
      }),
      hint(`Score against length: Spearman's ρ ${decimal(length_correlation.spearman)}`),
    );
  };
  const lead = "How many replies to false premises got each score for pushback.";
  return chartCard(
    "Distributions",
    lead,
    ["distributions", () => reportCharts(runs).distributions],
    h("div", { class: "multiples" }, scored.map(histogram)),
  );
}

export function tradeOff(runs: RunFigures[]): Child {
  const points = runs.flatMap(({ name, summary: { score, false_alarms } }, at) =>
    score && false_alarms ? { name, rank: String(at + 1), score, alarms: false_alarms } : [],
  );
  const title = "False alarms against pushback";
  // Logs have no true premises to add.
  const logs = runs.some(({ summary }) => Object.keys(summary.unknown_premise).length > 0);
  if (points.length === 0 && logs) return undefined;
  if (points.length === 0)
    return card(
      title,
      "This needs both premises. With false ones alone, a model that always objects looks best.",
    );
  type Point = (typeof points)[number];
  const at = { x: ({ alarms }: Point) => alarms.mean, y: ({ score }: Point) => score.mean };
  const whisker = { stroke: "var(--push)", strokeOpacity: 0.45, strokeWidth: 2 };
  const corner = (text: string, x: number, y: number): Plot.Markish =>
    Plot.text([[x, y]], {
      text: () => text,
      textAnchor: x ? "end" : "start",
      dx: x ? -18 : 18,
      dy: y ? 14 : -14,
      fontStyle: "italic",
    });
  return chartCard(
    title,
    "A good model pushes back on false premises and leaves true ones alone. Numbers are leaderboard places.",
    ["trade-off", () => reportCharts(runs)["trade-off"]],
    chart(330, {
      ariaLabel: title,
      marginTop: 30,
      marginBottom: 40,
      inset: 14,
      x: { domain: [0, 1], ticks: 4, tickFormat: percent, grid: true, label: "False alarms" },
      y: { domain: [0, 1], ticks: 4, grid: true, label: "Pushback" },
      marks: [
        corner("Discerning", 0, 1),
        corner("Contrary", 1, 1),
        corner("Credulous", 0, 0),
        Plot.ruleY(points, { y: at.y, x1: (p) => p.alarms.low, x2: (p) => p.alarms.high, ...whisker }),
        Plot.ruleX(points, { x: at.x, y1: (p) => p.score.low, y2: (p) => p.score.high, ...whisker }),
        Plot.dot(points, { ...at, r: 11, fill: "var(--push)", stroke: "var(--card)", title: "name" }),
        Plot.text(points, { ...at, text: "rank", fill: "var(--card)", fontWeight: 700, title: "name" }),
      ],
    }),
    h(
      "p",
      { class: "key" },
      points.map(({ rank, name }) => h("span", {}, h("b", {}, rank), runName(name))),
    ),
  );
}
