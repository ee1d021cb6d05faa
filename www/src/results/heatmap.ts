import type { Figures } from "pushback-env";
import { DOMAIN_NAMES, MECHANISM_NAMES } from "pushback-env/formats";
import { type Child, fill, h } from "../ui/dom.js";
import { decimal, range } from "../ui/format.js";
import { card, field, row, select, table } from "../ui/parts.js";
import { legend } from "../ui/shading.js";
import type { RunFigures } from "./model.js";

type Pick = (mechanism: string, domain: string) => void;

const domains = [...Object.entries(DOMAIN_NAMES), ["", "All"]] as const;
const mechanisms = [...Object.entries(MECHANISM_NAMES), ["", "All"]] as const;

function grid({ summary }: RunFigures, pick: Pick): HTMLElement {
  const figuresOf = (mechanism: string, domain: string): Figures | undefined => {
    if (mechanism)
      return domain ? summary.by_cell[`${mechanism}_${domain}`] : summary.by_mechanism[mechanism];
    return domain ? summary.by_domain[domain] : summary;
  };
  const cell = (mechanism: string, domain: string): Child => {
    const score = figuresOf(mechanism, domain)?.score;
    if (!score) return h("span", { class: "cell" }, "–");
    const title = `${mechanism} ${domain}: ${decimal(score.mean)}, ${range(score) || "no interval"}, n = ${score.n}`;
    const onclick = (): void => pick(mechanism, domain);
    return h("button", { class: "cell scale", "--score": score.mean, title, onclick }, decimal(score.mean));
  };
  const label = ([code, name]: readonly [string, string]): Child =>
    code ? [h("b", { title: name }, code), " ", h("span", { class: "long" }, name)] : h("b", {}, name);
  const lines = mechanisms.map((line) => [label(line), ...domains.map(([domain]) => cell(line[0], domain))]);
  return table("Heat map", ["Mechanism", ...domains.map(label)], lines);
}

export function heatMap(runs: RunFigures[], pick: Pick): Child {
  if (runs.every(({ summary }) => Object.keys(summary.by_cell).length === 0)) return undefined;
  const chosen = select({ ...runs.map(({ name }) => name) } as Record<number, string>);
  const body = h("div", { class: "heat" });
  const show = (): void => void fill(body, grid(runs[chosen.selectedIndex]!, pick));
  chosen.onchange = show;
  show();
  return card(
    "Mechanism by domain",
    "Mean pushback in each cell. Choose a cell to read its replies.",
    row(runs.length > 1 && field("Run", chosen), legend()),
    body,
  );
}
