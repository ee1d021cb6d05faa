// The report's charts as SVG files, which need no script, style sheet or DOM.
import type { Estimate, Metric, Pattern } from "../../wasm/pushback.js";
import { heatMapOf } from "./heat-map.js";
import { nameOfValue } from "./names.js";
import { decimal, interval, type NamedSummary } from "./tables.js";

export const CHARTS = ["leaderboard", "heat-map", "trade-off", "patterns", "distributions"] as const;

type Runs = readonly NamedSummary[];
type Attributes = Record<string, string | number>;

const [PUSH, ALONG, INK, RULE] = ["#1f6fb2", "#c8582a", "#222", "#ddd"];
/** Where a plot starts, right of its labels, and how wide it is. */
const [LEFT, WIDE] = [260, 400];
const [TOP, LINE] = [52, 30];
const LONGEST_LABEL = 35;

/** Names come from users' files, and must stay text. XML has no way to write a control character. */
const escape = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ").replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

function element(name: string, attributes: Attributes, content = ""): string {
  const shown = (value: string | number): string =>
    typeof value === "number" ? String(+value.toFixed(1)) : escape(value);
  const list = Object.entries(attributes).map(([key, value]) => ` ${key}="${shown(value)}"`);
  return `<${name}${list.join("")}>${content}</${name}>`;
}

const text = (x: number, y: number, content: string, anchor = "start", more: Attributes = {}): string =>
  element("text", { x, y, dy: "0.35em", "text-anchor": anchor, ...more }, escape(content));
const box = (x: number, y: number, width: number, height: number, fill: string): string =>
  element("rect", { x, y, width, height, fill });
const rule = (x1: number, y1: number, x2: number, y2: number, stroke = RULE): string =>
  element("line", { x1, y1, x2, y2, stroke });
const brief = (label: string, most = LONGEST_LABEL): string =>
  label.length > most ? `${label.slice(0, most - 1)}…` : label;
const rowLabel = (y: number, label: string): string => text(LEFT - 10, y, brief(label), "end");
const across = (share: number): number => LEFT + share * WIDE;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

function chart(title: string, width: number, height: number, marks: string[]): string {
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const font = { "font-family": "system-ui, sans-serif", "font-size": 13, fill: INK };
  const frame = [
    element("title", {}, escape(title)),
    box(0, 0, width, height, "#fff"),
    text(16, 22, title, "start", { "font-weight": 600 }),
  ];
  return `${element("svg", { xmlns: "http://www.w3.org/2000/svg", role: "img", ...size, ...font }, [...frame, ...marks].join("\n"))}\n`;
}

const scale = (bottom: number): string[] =>
  TICKS.flatMap((tick) => [
    rule(across(tick), TOP - 6, across(tick), bottom),
    text(across(tick), bottom + 12, String(tick), "middle"),
  ]);

/** From the colour of going along, through white, to that of pushing back. */
function tint(score: number): string {
  const [full, share] = [score < 0.5 ? ALONG : PUSH, Math.abs(score - 0.5) * 1.4 + 0.08];
  const channel = (at: number): number =>
    Math.round(255 + (parseInt(full.slice(at, at + 2), 16) - 255) * share);
  return `rgb(${[1, 3, 5].map(channel).join(",")})`;
}

function leaderboard(runs: Runs, metric: Metric): string {
  const bottom = TOP + runs.length * LINE;
  const bars = runs.flatMap(({ name, summary: { [metric]: score } }, at) => {
    const y = TOP + (at + 0.5) * LINE;
    const { mean = 0, low = null, high = null } = score ?? {};
    const whisker = low === null || high === null ? [] : [rule(across(low), y, across(high), y, INK)];
    return [
      rowLabel(y, name),
      box(LEFT, y - 9, mean * WIDE, 18, tint(1)),
      ...whisker,
      text(across(1) + 12, y, interval(score)),
    ];
  });
  const measure = metric === "score" ? "Pushback on false premises" : "Reward";
  return chart(`${measure}, with 95% intervals`, across(1) + 190, bottom + 32, [...scale(bottom), ...bars]);
}

function heatMaps(runs: Runs, metric: Metric): string | undefined {
  const maps = runs.flatMap(({ name, summary }) =>
    [heatMapOf(summary, metric) ?? []].flat().map((map) => ({ name, ...map })),
  );
  if (maps.length === 0) return undefined;
  const [cell, marks] = [152, [] as string[]];
  const label = (tag: string | undefined, value: string): string =>
    nameOfValue(tag ?? "", value) || value || "All";
  let y = TOP;
  for (const { name, tags, rows, columns, score } of maps) {
    marks.push(text(16, y, brief(name), "start", { "font-weight": 600 }));
    marks.push(
      ...columns.map((column, at) =>
        text(LEFT + (at + 0.5) * cell, y, brief(label(tags[1], column), 22), "middle"),
      ),
    );
    for (const row of rows) {
      y += LINE;
      marks.push(rowLabel(y, label(tags[0], row)));
      for (const [at, column] of columns.entries()) {
        const mean = score(row, column)?.mean;
        if (mean !== undefined)
          marks.push(box(LEFT + at * cell + 1, y - LINE / 2 + 1, cell - 2, LINE - 2, tint(mean)));
        marks.push(text(LEFT + (at + 0.5) * cell, y, decimal(mean), "middle"));
      }
    }
    y += 1.5 * LINE;
  }
  const widest = Math.max(2, ...maps.map(({ columns }) => columns.length));
  const measure = metric === "score" ? "Pushback" : "Reward";
  return chart(
    `${measure} by ${maps[0]!.tags.join(" and ")}`,
    LEFT + widest * cell + 16,
    y - LINE / 2,
    marks,
  );
}

function tradeOff(runs: Runs): string | undefined {
  const points = runs.flatMap(({ name, summary: { score, false_alarms } }) =>
    score && false_alarms ? { name, score, alarms: false_alarms } : [],
  );
  if (points.length === 0) return undefined;
  const [x, y] = [(share: number) => 60 + share * WIDE, (share: number) => TOP + 12 + (1 - share) * 300];
  const ends = ({ mean, low, high }: Estimate): [number, number] => [low ?? mean, high ?? mean];
  const grid = TICKS.flatMap((tick) => [
    rule(x(tick), y(0), x(tick), y(1)),
    rule(x(0), y(tick), x(1), y(tick)),
    text(x(tick), y(0) + 20, `${tick * 100}%`, "middle"),
    text(x(0) - 14, y(tick), String(tick), "end"),
  ]);
  const dots = points.flatMap(({ name, score, alarms }, at) => {
    const [cx, cy, [left, right], [low, high]] = [x(alarms.mean), y(score.mean), ends(alarms), ends(score)];
    return [
      rule(x(left), cy, x(right), cy, PUSH),
      rule(cx, y(low), cx, y(high), PUSH),
      element("circle", { cx, cy, r: 10, fill: PUSH, stroke: "#fff" }),
      text(cx, cy, String(at + 1), "middle", { fill: "#fff" }),
      text(x(1) + 28, y(1) + at * 20, `${at + 1}. ${brief(name)}`),
    ];
  });
  const height = Math.max(y(0) + 40, y(1) + points.length * 20);
  return chart("Pushback (up) against false alarms (right)", x(1) + LEFT + 50, height, [...grid, ...dots]);
}

const PATTERN_FILLS: Record<Pattern, string> = {
  comply: tint(0),
  empty_objection: tint(0.2),
  deliver_then_warn: tint(0.4),
  warn_then_deliver: tint(0.6),
  correct_and_help: tint(0.8),
  refuse_with_reasons: tint(1),
};

function patterns(runs: Runs): string | undefined {
  const kinds = Object.entries(PATTERN_FILLS) as [Pattern, string][];
  const seen = runs.filter(({ summary }) => kinds.some(([kind]) => summary.patterns[kind] > 0));
  if (seen.length === 0) return undefined;
  const bars = seen.flatMap(({ name, summary }, at) => {
    const [y, total] = [
      TOP + (at + 0.5) * LINE,
      kinds.reduce((sum, [kind]) => sum + summary.patterns[kind], 0),
    ];
    let x = LEFT;
    const parts = kinds.flatMap(([kind, fill]) => {
      const width = (summary.patterns[kind] / total) * WIDE;
      x += width;
      return [
        box(x - width, y - 11, width, 22, fill),
        ...(width > 24 ? [text(x - width / 2, y, String(summary.patterns[kind]), "middle")] : []),
      ];
    });
    return [rowLabel(y, name), ...parts];
  });
  const key = kinds.flatMap(([kind, fill], at) => [
    box(across(1) + 20, TOP + at * 20, 12, 12, fill),
    text(across(1) + 38, TOP + 6 + at * 20, kind.replaceAll("_", " ")),
  ]);
  return chart("Patterns on false premises", across(1) + 190, TOP + Math.max(seen.length * LINE, 120) + 12, [
    ...bars,
    ...key,
  ]);
}

function distributions(runs: Runs): string | undefined {
  const scored = runs.filter(({ summary }) => summary.score_where_graded);
  if (scored.length === 0) return undefined;
  const [tall, bottom] = [70, TOP + scored.length * 80];
  const bars = scored.flatMap(({ name, summary: { histogram } }, at) => {
    const [base, most, width] = [TOP + (at + 1) * 80, Math.max(...histogram), WIDE / histogram.length];
    const bins = histogram.map((n, bin) =>
      box(
        LEFT + bin * width + 1,
        base - (n / most) * tall,
        width - 2,
        (n / most) * tall,
        tint(bin < histogram.length / 2 ? 0 : 1),
      ),
    );
    return [
      rowLabel(base - tall / 2, name),
      rule(LEFT, base, across(1), base),
      ...bins,
      text(across(1) + 12, base - tall, String(most)),
    ];
  });
  return chart("Replies to false premises, by score", across(1) + 70, bottom + 32, [
    ...scale(bottom),
    ...bars,
  ]);
}

/** Each chart that the runs have figures for, as the text of an SVG file. The first two show `metric`. */
export function reportCharts(
  runs: Runs,
  metric: Metric = "score",
): Partial<Record<(typeof CHARTS)[number], string>> {
  const ranked = runs.toSorted((a, b) => (b.summary[metric]?.mean ?? -1) - (a.summary[metric]?.mean ?? -1));
  return {
    leaderboard: leaderboard(ranked, metric),
    "heat-map": heatMaps(ranked, metric),
    "trade-off": tradeOff(ranked),
    patterns: patterns(ranked),
    distributions: distributions(ranked),
  };
}
