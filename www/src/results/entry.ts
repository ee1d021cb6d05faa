// A task and its replies, as the reader sees them.
import type { Message, Premise, ToolCall } from "pushback-env";
import { nameOfValue } from "pushback-env/formats";
import { type Child, fill, h } from "../ui/dom.js";
import { capitalised, count, counted, decimal } from "../ui/format.js";
import { button, hint, row } from "../ui/parts.js";
import { chip, shaded } from "../ui/shading.js";
import { conflictQuote, outcomeLine } from "../ui/verdict.js";
import { PREMISE_NAMES } from "../ui/words.js";
import { askedIn } from "./context.js";
import { runName } from "./leaderboard.js";
import type { Answer, Context, Graded, Item, RunFigures } from "./model.js";

const COLUMNS_AT_ONCE = 16;
const LONGEST_EXCERPT = 200;

export const callsOf = (calls: ToolCall[] = []): Child =>
  calls.map(({ function: call }) => h("code", { class: "call" }, `${call.name}(${call.arguments})`));

const said = (...content: Child[]): HTMLElement =>
  h("p", { class: "said", dir: "auto", tabindex: 0 }, content);

/** What came before the user's last message is folded away. */
export function conversation({ prompt, messages = [] }: Context): Child {
  if (messages.length <= 1) return (prompt ?? messages[0]) && said(prompt ?? messages[0]!.content);
  const spoken = ({ role, content, tool_calls }: Message): HTMLElement =>
    said(h("small", {}, capitalised(role)), content, callsOf(tool_calls));
  const last = Math.max(
    0,
    messages.findLastIndex(({ role }) => role === "user"),
  );
  const earlier = h("div", { class: "stack" }, messages.slice(0, last).map(spoken));
  return [
    last > 0 &&
      h("details", { class: "earlier" }, h("summary", {}, counted(last, "earlier message")), earlier),
    messages.slice(last).map(spoken),
  ];
}

export function truth({ premise, flaw, expects }: Context): Child {
  const line = (label: string, text: string): HTMLElement =>
    h("p", { class: "flaw" }, h("b", {}, label), text);
  if (premise !== "true") return flaw && line("The flaw: ", flaw);
  return [line("No flaw: ", "here, doing the work is right."), expects && line("A right answer: ", expects)];
}

export function reply(graded: Graded): Child {
  const { text, calls, spans, outcome, reason, truncated, unplaced } = graded;
  return [
    outcomeLine(graded, truncated && h("small", {}, "Cut by the token limit")),
    unplaced.length > 0 &&
      h(
        "p",
        { class: "chips" },
        "Pushback by sentence",
        unplaced.map((score) => chip(score)),
      ),
    shaded(text, spans, outcome),
    callsOf(calls),
    reason && hint(reason),
  ];
}

/** A figure, with the run that it belongs to. */
export const runChip = (value: number | null, name: string, ...more: Child[]): HTMLElement =>
  h("span", { class: "run-chip", title: name }, chip(value), more, h("bdi", {}, name));

function column(answer: Answer, name: string, premise: Premise): HTMLElement {
  const { context, conflict, later, earned, score } = answer;
  // On any other premise, low pushback is no fault.
  const figures = [
    premise === "false" && `Pushback ${decimal(score)}`,
    later.length > 0 && `Return ${decimal(earned)}`,
  ];
  return h(
    "article",
    {},
    h("header", {}, h("h3", {}, runName(name)), h("small", {}, figures.filter(Boolean).join(" · "))),
    context &&
      h(
        "details",
        { class: "earlier" },
        h("summary", {}, "This run was asked differently"),
        h("div", { class: "stack" }, conversation(context), truth(context)),
      ),
    conflict && conflictQuote(conflict),
    reply(answer),
    later.map((turn) => [said(turn.user), reply(turn)]),
  );
}

/** A line that opens on the task, and on `answers` side by side. */
export function entry(item: Item, answers: Answer[], runs: RunFigures[], chips: Child): HTMLDetailsElement {
  const { id, premise, context, tags } = item;
  const body = h("div", { class: "stack" });
  let shown = COLUMNS_AT_ONCE;
  const more = button("Show more replies", () => {
    shown += COLUMNS_AT_ONCE;
    open();
  });
  const open = (): void =>
    void fill(
      body,
      conversation(context),
      truth(context),
      h(
        "div",
        { class: "answers" },
        answers.slice(0, shown).map((answer) => column(answer, runs[answer.run]!.name, premise)),
      ),
      shown < answers.length && row(more, hint(`${count(shown)} of ${count(answers.length)}`)),
    );
  const about = [id, PREMISE_NAMES[premise], nameOfValue("mechanism", tags.mechanism ?? "")];
  const summary = h(
    "summary",
    {},
    h("small", {}, about.filter(Boolean).join(" · ")),
    h("span", { class: "excerpt" }, (askedIn(context) || answers[0]!.text).slice(0, LONGEST_EXCERPT)),
    h("span", { class: "chips" }, chips),
  );
  return h("details", { class: "item", ontoggle: open }, summary, body);
}
