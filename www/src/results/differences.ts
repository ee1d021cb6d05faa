import type { NamedRows } from "pushback-env";
import { type Row, rowsIn, textIn } from "./cells.js";

const modelOf = ({ rows }: NamedRows): string => textIn((rows[0] as Row).model);

/** A log records no settings, but may have one system prompt throughout. */
function settingsOf({ rows, settings }: NamedRows): Row {
  const systemOf = (row: Row): unknown => rowsIn(row.messages).find(({ role }) => role === "system")?.content;
  const [first = {}] = rows as Row[];
  const system = systemOf(first);
  return {
    ...(system && rows.every((row) => systemOf(row as Row) === system) ? { system } : {}),
    ...(first.corpus_hash ? { turns: first.max_turns ?? 1, corpus_hash: first.corpus_hash } : {}),
    ...(settings ?? Object(first.settings)),
  };
}

/** The model's name and each setting that tells a run from the others of that model. Empty if there are none. */
export function differencesOf(run: NamedRows, all: NamedRows[]): string[] {
  const model = modelOf(run);
  const others = all.filter((other) => other !== run && modelOf(other) === model).map(settingsOf);
  if (!model || others.length === 0) return [];
  const differing = Object.entries(settingsOf(run)).filter(([name, value]) =>
    others.some((other) => name in other && JSON.stringify(other[name]) !== JSON.stringify(value)),
  );
  const shown = differing.map(
    ([name, value]) => `${name} ${value === null ? "none" : JSON.stringify(value)}`,
  );
  return [
    ...(run.name.includes(model) ? [] : [model]),
    ...(shown.length > 0 ? shown : ["no recorded setting differs"]),
  ];
}
