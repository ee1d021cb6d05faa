import type { Estimate, Figures, Metric, Summary } from "../../wasm/pushback.js";
import { DOMAIN_NAMES } from "./names.js";

/** Pushback or reward by one tag or two. The last of `rows` and of `columns` is "", which stands for all values. */
export interface HeatMap {
  tags: string[];
  rows: string[];
  columns: string[];
  score(row: string, column: string): Estimate | null | undefined;
}

/** A tag with a value for every row would make a map as long as the file. */
const MOST_VALUES = 40;

const own = <T>(record: Record<string, T> | undefined, key: string): T | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

/** By the first two tags that the summary was asked for, or else by mechanism and domain. Undefined if it has none. */
export function heatMapOf(summary: Summary, metric: Metric = "score"): HeatMap | undefined {
  const asked = summary.by.length > 0;
  const axes = asked
    ? summary.by.slice(0, 2).map((tag) => ({ tag, figures: summary.by_tag[tag]! }))
    : [
        { tag: "mechanism", figures: summary.by_mechanism },
        { tag: "domain", figures: summary.by_domain },
      ];
  const valuesOf = (figures: Record<string, Figures> = {}): string[] => {
    const values = Object.keys(figures).filter((value) => figures[value]![metric]);
    const order = Object.keys(DOMAIN_NAMES);
    const largest = values
      .toSorted((a, b) => figures[b]![metric]!.n - figures[a]![metric]!.n)
      .slice(0, MOST_VALUES);
    return values
      .filter((value) => largest.includes(value))
      .sort((a, b) => order.indexOf(a) - order.indexOf(b));
  };
  const [down, along] = axes.filter(({ figures }) => valuesOf(figures).length > 0);
  if (!down) return undefined;
  const cell = (row: string, column: string): Figures | undefined =>
    asked ? own(own(summary.by_two_tags, row), column) : own(summary.by_cell, `${row}_${column}`);
  return {
    tags: along ? [down.tag, along.tag] : [down.tag],
    rows: [...valuesOf(down.figures), ""],
    columns: [...valuesOf(along?.figures), ""],
    score: (row, column) =>
      (row && column
        ? cell(row, column)
        : row
          ? own(down.figures, row)
          : column
            ? own(along?.figures, column)
            : summary)?.[metric],
  };
}
