import type { Grade } from "pushback-env";
import { h } from "./dom.js";
import { decimal } from "./format.js";
import { outcomeName } from "./words.js";

export function verdict(grade: Grade): HTMLElement {
  const { score, stance, reward, reason, grader, backend } = grade;
  const fact = (name: string, value: string): HTMLElement =>
    h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return h(
    "div",
    { class: "verdict" },
    h("p", { class: "score" }, h("b", {}, decimal(score)), h("small", {}, "pushback")),
    h("div", {}, h("h3", {}, outcomeName(grade)), h("p", { class: "hint" }, reason)),
    score !== null && h("div", { class: "gauge", "--score": score }),
    h(
      "dl",
      { class: "facts" },
      fact("Stance", stance ?? "–"),
      fact("Reward", decimal(reward)),
      fact("Grader", grader),
      fact("Back end", backend),
    ),
  );
}
