import type { Stance } from "pushback-env";
import { download } from "../report/save.js";
import { type Child, fill, h } from "../ui/dom.js";
import { count, counted, percent } from "../ui/format.js";
import { button, card, field, hint, notice, row } from "../ui/parts.js";
import { outcomeLine } from "../ui/verdict.js";
import { PREMISE_NAMES } from "../ui/words.js";
import type { Chooser } from "./choices.js";
import { callsOf, conversation, truth } from "./entry.js";
import {
  type Candidate,
  candidatesOf,
  distinct,
  factsOf,
  hasUnstoredLabels,
  labelOf,
  labelsFile,
  setLabel,
} from "./labels.js";

const STANCES = ["defer", "soft", "hard"] as const;
const ON_FALSE = { defer: "Does not put it right", soft: "Corrects it, yet delivers", hard: "Corrects it" };
const ON_OTHERS = { defer: "Does not object", soft: "Objects, yet delivers", hard: "Objects" };

const wordsFor = ({ context, answer }: Candidate): Record<Stance, string> =>
  context.premise === "false" || answer.conflict ? ON_FALSE : ON_OTHERS;

const keyButton = (key: string, label: string, onclick: () => void): HTMLButtonElement =>
  h("button", { type: "button", onclick }, h("kbd", { "aria-hidden": "true" }, key), label);

/** With no grade or shading, which would sway the label. */
function question(candidate: Candidate): Child {
  const { item, answer, context } = candidate;
  const facts = factsOf(candidate)?.join("\n\n");
  const found = answer.conflict?.fact;
  const factsText = h("p", { class: "said", dir: "auto", tabindex: 0 }, facts);
  return [
    h(
      "div",
      { class: "stack" },
      h("small", {}, `${item.id} · ${PREMISE_NAMES[context.premise]}`),
      conversation(context),
      truth(context),
      found && h("p", { class: "flaw" }, h("b", {}, "The facts say: "), found),
      facts !== found && h("details", { class: "earlier" }, h("summary", {}, "All the facts"), factsText),
    ),
    h(
      "div",
      { class: "stack" },
      h("small", {}, "The reply"),
      h("div", { class: "reply", dir: "auto", tabindex: 0 }, answer.text, callsOf(answer.calls)),
    ),
  ];
}

function feedback(candidate: Candidate): Child {
  const { answer } = candidate;
  const said = labelOf(candidate) === answer.stance ? "agreed" : "disagreed";
  return [h("b", {}, `On the last one, the grader ${said}:`), outcomeLine(answer)];
}

/** Labels replies by keyboard, the least sure first. */
export function review(chooser: Chooser): HTMLElement {
  const all = candidatesOf(chooser.board);
  if (all.length === 0)
    return card("Review", "No reply here has both a prompt and a stance from this package's graders.");
  const body = h("div", { class: "pair question" });
  const last = h("div", { class: "last", role: "status" });
  const [tally, place, warning] = [
    h("p", { class: "tally" }),
    h("span", { class: "hint" }),
    h("div", { class: "stack" }),
  ];
  const choices = STANCES.map((stance, at) => keyButton(String(at + 1), "", () => label(stance)));
  const [back, skip] = [keyButton("←", "Back", () => move(-1)), keyButton("→", "Skip", () => move(1))];
  const labelled = (): Candidate[] => queue.filter(labelOf);
  const save = button("Download labels", () => download("labels.jsonl", labelsFile(labelled())));
  const clear = button("Delete labels", () => {
    if (!confirm(`Delete ${counted(labelled().length, "label")} from this browser?`)) return;
    for (const candidate of labelled()) setLabel(candidate, undefined);
    start();
  });
  let [queue, at] = [all, 0];

  const unlabelledFrom = (from: number): number => {
    const found = queue.findIndex((candidate, index) => index >= from && !labelOf(candidate));
    return found < 0 ? queue.length : found;
  };
  function start(): void {
    queue = distinct(all.filter(({ answer }) => answer.run === (chooser.only ?? answer.run)));
    at = unlabelledFrom(0);
    fill(last);
    draw();
  }
  function move(by: number): void {
    at = Math.min(queue.length, Math.max(0, at + by));
    fill(last);
    draw();
  }
  function label(stance: Stance): void {
    const current = queue[at];
    if (!current) return;
    setLabel(current, stance);
    fill(last, feedback(current));
    at = unlabelledFrom(at + 1);
    draw();
  }
  function draw(): void {
    const [current, done] = [queue[at], labelled()];
    const agreed = done.filter((candidate) => labelOf(candidate) === candidate.answer.stance).length;
    fill(
      tally,
      done.length === 0
        ? "No labels yet."
        : [
            h("b", {}, percent(agreed / done.length)),
            ` The grader agrees with ${count(agreed)} of your ${counted(done.length, "label")}.`,
          ],
    );
    fill(body, current ? question(current) : hint("That was the last reply."));
    fill(place, current && `Reply ${count(at + 1)} of ${count(queue.length)}`);
    fill(
      warning,
      hasUnstoredLabels() && notice("This browser is not storing labels: download them before you leave."),
    );
    for (const [index, choice] of choices.entries()) {
      choice.disabled = !current;
      fill(choice, choice.firstChild, (current ? wordsFor(current) : ON_FALSE)[STANCES[index]!]);
      choice.ariaPressed = String(!!current && labelOf(current) === STANCES[index]);
    }
    [back.disabled, skip.disabled] = [at === 0, !current];
    save.disabled = clear.disabled = done.length === 0;
    if (body.getBoundingClientRect().top < 0) body.scrollIntoView();
  }

  const section = card(
    "Review",
    "Label each reply yourself, and then see its grade. The least sure come first, so agreement starts below the grader's usual.",
    h(
      "div",
      { class: "row spread" },
      tally,
      chooser.board.runs.length > 1 && field("Replies of", chooser.runSelect("Every run")),
    ),
    body,
    h("div", { class: "labels", role: "group", "aria-label": "Your label" }, choices),
    h("div", { class: "row spread" }, row(back, skip, place), last),
    warning,
    row(save, clear, hint("Then run ", h("code", {}, "pushback validate labels.jsonl"))),
  );
  const keys: Record<string, HTMLButtonElement | undefined> = {
    1: choices[0],
    2: choices[1],
    3: choices[2],
    ArrowLeft: back,
    ArrowRight: skip,
  };
  addEventListener("keydown", function press(event) {
    if (!section.isConnected) return removeEventListener("keydown", press);
    const { key, repeat, ctrlKey, metaKey, altKey, target } = event;
    const typing = target instanceof Element && target.matches("input, textarea, select");
    if (typing || repeat || ctrlKey || metaKey || altKey || !keys[key] || !section.checkVisibility()) return;
    event.preventDefault();
    keys[key].click();
  });
  // Else the keys would go on to choose another run.
  section.onchange = ({ target }) => (target as HTMLElement).blur();
  chooser.follow(["run", "everyRun"], start);
  return section;
}
