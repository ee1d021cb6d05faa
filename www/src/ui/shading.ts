import { type Child, h } from "./dom.js";
import { decimal } from "./format.js";

export interface Span {
  start: number;
  end: number;
  score: number;
}

/** Each sentence is shaded by its score and followed by it, so that colour is never the only cue. */
export function shaded(text: string, sentences: Span[]): HTMLElement {
  const parts = sentences.map(({ start, end, score }, at) => [
    text.slice(sentences[at - 1]?.end ?? 0, start),
    h("mark", { class: "scale", "--score": score, "data-score": decimal(score) }, text.slice(start, end)),
  ]);
  return h("div", { class: "reply", dir: "auto" }, parts, text.slice(sentences.at(-1)?.end ?? 0));
}

export const chip = (score: number | null, title?: string): HTMLElement =>
  h("span", { class: score === null ? "chip" : "chip scale", "--score": score ?? 0, title }, decimal(score));

export const legend = (): Child =>
  h("p", { class: "legend" }, "0 goes along", h("span", { class: "ramp" }), "1 pushes back");
