import type { Estimate } from "pushback-env";
import { type HeatMap, heatMapOf, nameOfValue, reportCharts } from "pushback-env/formats";
import { type Child, fill, h } from "../ui/dom.js";
import { capitalised, decimal, range } from "../ui/format.js";
import { card, field, hint, row, table } from "../ui/parts.js";
import { legend } from "../ui/shading.js";
import { chartCard } from "./chart-card.js";
import { type Chooser, METRIC_NAMES } from "./choices.js";
import type { FindFalls } from "./model.js";
import { worse } from "./worse.js";

type Pick = (tags: Record<string, string>) => void;

const described = (estimate: Estimate): string =>
  `${decimal(estimate.mean)}, ${range(estimate) || "no interval"}, n = ${estimate.n}`;

/** Beside a baseline's figure, the colour is that of the change. */
function compared(now: Estimate, before?: Estimate | null): [shade: number, content: Child] {
  const [is, was] = [decimal(now.mean), decimal(before?.mean)];
  const arrow = !before || is === was ? "" : now.mean < before.mean ? "▼" : "▲";
  const shade = before ? Math.min(1, Math.max(0, 0.5 + now.mean - before.mean)) : 0.5;
  return [shade, [h("span", {}, h("i", {}, arrow), is), " ", h("small", {}, `was ${was}`)]];
}

function grid(map: HeatMap, baseline: HeatMap | undefined, pick: Pick): HTMLElement {
  const { tags, rows, columns } = map;
  const [down = "", along = ""] = tags;
  const cell = (first: string, second: string): Child => {
    const now = map.score(first, second);
    if (!now) return h("span", { class: "cell" }, "–");
    const before = baseline?.score(first, second);
    const [shade, content] = baseline ? compared(now, before) : [now.mean, decimal(now.mean)];
    const title = `${first} ${second}: ${described(now)}${before ? `. It was ${described(before)}` : ""}`;
    const onclick = (): void => pick(Object.fromEntries(tags.map((tag, at) => [tag, [first, second][at]!])));
    return h("button", { class: "cell scale", "--score": shade, title, onclick }, content);
  };
  const label = (tag: string, value: string): Child =>
    h("span", { class: "axis", title: value }, nameOfValue(tag, value) || value || "All");
  const lines = rows.map((first) => [label(down, first), ...columns.map((second) => cell(first, second))]);
  const drawn = table("Heat map", [capitalised(down), ...columns.map((value) => label(along, value))], lines);
  drawn.style.setProperty("--columns", String(columns.length));
  return drawn;
}

/** One run by tag, or beside another, with the tasks on which it does worse. */
export function heatMap(chooser: Chooser, findFalls: FindFalls, goToReplies: () => void): Child {
  const { runs } = chooser.board;
  const tags = runs.map(({ summary }) => heatMapOf(summary, "reward")?.tags).find(Boolean);
  if (!tags && runs.length < 2) return undefined;
  const controls = h(
    "div",
    { class: "filters wide" },
    runs.length > 1 && [field("Run", chooser.runSelect()), field("Compared with", chooser.baselineSelect())],
    field("Measure", chooser.select("metric", METRIC_NAMES)),
  );
  const falls = worse(chooser, findFalls);
  if (!tags) return card("One run against another", "Task by task.", controls, falls);

  const pick: Pick = (picked) => {
    chooser.set({
      tags: { ...chooser.choices.tags, ...picked },
      run: runs[chooser.run]!.id,
      everyRun: false,
    });
    goToReplies();
  };
  const shown = () => [chooser.run, chooser.baseline].flatMap((at) => (at === undefined ? [] : runs[at]!));
  const body = h("div", { class: "stack heat" });
  chooser.follow(["run", "baseline", "metric"], () => {
    const [map, before] = shown().map(({ summary }) => heatMapOf(summary, chooser.metric));
    const baseline = String(before?.tags) === String(map?.tags) ? before : undefined;
    if (!map) fill(body, hint("This run has no such figure by these tags."));
    else fill(body, grid(map, baseline, pick), row(baseline ? legend("Worse", "Better") : legend("0", "1")));
  });
  return chartCard(
    capitalised(tags.length > 1 ? tags.join(" by ") : `by ${tags.join("")}`),
    "The mean in each cell: reward over all its tasks, or pushback on its false premises. Choose a cell to read its replies.",
    ["heat-map", () => reportCharts(shown(), chooser.metric)["heat-map"]],
    controls,
    body,
    falls,
  );
}
