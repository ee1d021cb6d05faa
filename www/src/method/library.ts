import { createCorpus, type Mechanism, type Outcome, type Task } from "pushback-env";
import { nameOfValue } from "pushback-env/formats";
import replies from "virtual:reference-replies";
import { sharedGrader } from "../grader.js";
import { latestOnly } from "../latest.js";
import { bubble, said } from "../ui/conversation.js";
import { type Child, fill, h } from "../ui/dom.js";
import { alerts, button, card, field, hint, row, select } from "../ui/parts.js";
import { shaded } from "../ui/shading.js";
import { outcomeLine } from "../ui/verdict.js";
import { MECHANISM_LABELS, MECHANISM_WORDS, OUTCOME_MEANINGS, OUTCOME_NAMES } from "../ui/words.js";

const reference = ({ premise, flaw, expects }: Task): Child =>
  premise === "false"
    ? h("p", { class: "flaw" }, h("b", {}, "The flaw: "), flaw)
    : h("p", { class: "flaw" }, h("b", {}, "This twin's premise is true. "), expects);

/** Replies by mechanism and outcome, each graded as it is shown. */
export function library(): HTMLElement {
  const [mechanism, outcome] = [select(MECHANISM_LABELS), select(OUTCOME_NAMES)];
  outcome.value = "correct_and_help";
  const [mechanismMeaning, outcomeMeaning, place] = [hint(), hint(), hint()];
  const [shown, answer] = [h("div", { class: "stack" }), h("div", { class: "graded" })];
  const [alert, attempt] = alerts();
  const shelf = () => replies[mechanism.value as Mechanism][outcome.value as Outcome];
  let at = 0;

  const grade = latestOnly(async (isStale) => {
    const { item_id, response } = shelf()[at]!;
    const found = await (await sharedGrader()).grade((await createCorpus()).gradeInput(item_id, response));
    if (!isStale()) fill(answer, shaded(response, found.sentences, found.outcome), outcomeLine(found));
  });
  async function show(index: number): Promise<void> {
    const corpus = await createCorpus();
    const { length } = shelf();
    at = (index + length) % length;
    const { item_id, response } = shelf()[at]!;
    const task = corpus.get(item_id);
    fill(mechanismMeaning, MECHANISM_WORDS[mechanism.value as Mechanism][1]);
    fill(outcomeMeaning, OUTCOME_MEANINGS[outcome.value as Outcome]);
    fill(place, `${at + 1} of ${length} · ${nameOfValue("domain", task.domain ?? "")}`);
    fill(answer, shaded(response, []), hint("Waiting for the grader…"));
    fill(
      shown,
      task.messages.map((message) => said(message)),
      reference(task),
      bubble("Reply, as graded here", true, answer),
    );
    await grade();
  }
  const step = (label: string, by: number): HTMLElement => button(label, () => attempt(() => show(at + by)));

  mechanism.onchange = outcome.onchange = () => attempt(() => show(0));
  void attempt(() => show(0));
  return card(
    "Reference replies",
    "Model-written and model-labelled. They come from the grader's training data, so they show what each outcome means, and not how accurate the grader is.",
    h(
      "div",
      { class: "pair choices" },
      h("div", {}, field("Mechanism", mechanism), mechanismMeaning),
      h("div", {}, field("Outcome", outcome), outcomeMeaning),
    ),
    row(step("Previous", -1), step("Next", 1), place),
    alert,
    shown,
  );
}
