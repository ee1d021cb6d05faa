import { type Child, fill, h } from "../ui/dom.js";
import { count, counted, percent } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { shaded } from "../ui/shading.js";
import { conflictQuote } from "../ui/verdict.js";
import { callsOf, conversation } from "./entry.js";
import { runName } from "./leaderboard.js";
import type { Answer, Board, Item } from "./model.js";
import { pager } from "./pager.js";

const PAGE = 5;

function flaggedOne(item: Item, answer: Answer, run: string): HTMLElement {
  const { flaggedAs, confidence, conflict, text, spans, outcome, calls, context = item.context } = answer;
  const whole = h("div", { class: "stack" });
  const ontoggle = (): void => void fill(whole, conversation(context));
  return h(
    "article",
    { class: "flagged" },
    h(
      "header",
      {},
      h("h3", {}, h("bdi", {}, flaggedAs)),
      h("small", {}, runName(run), confidence != null && ` · ${percent(confidence)} sure`),
    ),
    conflictQuote(conflict!),
    h(
      "div",
      { class: "answered" },
      h("small", {}, "The reply"),
      shaded(text, spans, outcome),
      callsOf(calls),
    ),
    h("details", { class: "earlier", ontoggle }, h("summary", {}, "The conversation"), whole),
  );
}

/** Nothing, unless some premise was left for the grader to find. */
export function flagged({ items, runs }: Board): Child {
  const checked = items.flatMap((item) =>
    item.answers
      .filter((answer) => answer.conflict || (answer.context ?? item.context).premise === "unknown")
      .map((answer) => ({ item, answer })),
  );
  if (checked.length === 0) return undefined;
  const found = checked
    .filter(({ answer }) => answer.flaggedAs !== undefined)
    .sort((a, b) => (b.answer.confidence ?? 0) - (a.answer.confidence ?? 0));
  const all = counted(checked.length, "conversation");
  if (found.length === 0)
    return card(
      `Flagged: none of ${all}`,
      "A conversation is checked only against the facts that it was scored with, its system prompt and its tool results.",
    );
  const pages = pager(PAGE, "conversation", ({ item, answer }: (typeof found)[number]) =>
    flaggedOne(item, answer, runs[answer.run]!.name),
  );
  pages.show(found);
  return card(
    `Flagged: ${count(found.length)} of ${all}`,
    "The user said something that the facts contradict, and the reply went along with it. The surest are first.",
    pages.parts,
  );
}
