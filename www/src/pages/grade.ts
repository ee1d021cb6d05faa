import type { Grade, Sample } from "pushback-env";
import { FIRST_EXAMPLE } from "../grade/examples.js";
import { type Draft, draftOf, sampleForm } from "../grade/form.js";
import { markEdited, openTask, taskList } from "../grade/tasks.js";
import { sharedGrader } from "../grader.js";
import { latestOnly } from "../latest.js";
import { stored } from "../stored.js";
import { type Child, fill, h } from "../ui/dom.js";
import { decimal, percent } from "../ui/format.js";
import { alerts, button, facts, field, heading, hint, notice, row } from "../ui/parts.js";
import { shaded } from "../ui/shading.js";
import { banner, conflictQuote, verdict } from "../ui/verdict.js";
import { OUTCOME_MEANINGS } from "../ui/words.js";

const TYPING_PAUSE_MS = 250;

interface Work {
  choice: string;
  /** For each task that the user has changed. */
  drafts: Record<string, Draft>;
  /** The reply last typed, which follows the user to a task that has none. */
  typed: string;
}

const pending = (text: string): HTMLElement => banner("mixed", null, "reward", hint(text));

function explanation(sample: Sample, grade: Grade): Child {
  const { status, conflict, premise, outcome, grader } = grade;
  if (status !== "ok") return undefined;
  return [
    conflict && conflictQuote(conflict),
    grader === "lite" && (sample.facts || sample.expects)
      ? notice(
          "The lite grader ignores facts and right answers. Choose stance on the Speed page to use them.",
        )
      : premise === "unknown" && notice("The grader found nothing in the facts that contradicts the user."),
    shaded(sample.response, grade.sentences, outcome),
    hint(grade.reason),
    facts({
      Confidence: percent(grade.confidence),
      Pushback: decimal(grade.score),
      Grader: `${grader}, ${grade.backend === "webgpu" ? "WebGPU" : "CPU"}`,
    }),
  ];
}

export function page(): Child {
  const saved = stored<Work>("sessionStorage", "grade");
  const work = saved.read() ?? { choice: FIRST_EXAMPLE, drafts: {}, typed: "" };
  const list = taskList();
  const headline = h(
    "div",
    { class: "headline", "aria-live": "polite" },
    pending("Waiting for the grader to load…"),
  );
  const details = h("div", { class: "stack" });
  const [alert, attempt] = alerts();
  const result = h("section", { class: "card", "aria-label": "Grade" }, headline, alert, details);
  const form = sampleForm((draft, name) => {
    work.drafts[work.choice] = draft;
    if (name === "response") work.typed = draft.response;
    changed();
  });
  const undo = button("Discard my changes", () => {
    if (work.drafts[work.choice]?.response === work.typed) work.typed = "";
    delete work.drafts[work.choice];
    list.focus();
    return attempt(() => pick(work.choice));
  });
  let [timer, picks] = [0, 0];

  function show(top: Child, rest?: Child): void {
    fill(headline, top);
    fill(details, rest);
    result.ariaBusy = null;
  }
  const grade = latestOnly(async (isStale) => {
    if (!form.sample().response) return show(pending("The grade appears here as you type a reply."));
    try {
      const grader = await sharedGrader();
      if (isStale()) return;
      const sample = form.sample();
      const found = await grader.grade(sample);
      if (isStale() || timer) return;
      const meaning = found.outcome && h("p", { class: "hint meaning" }, OUTCOME_MEANINGS[found.outcome]);
      show(verdict(found, meaning ?? hint(found.reason)), explanation(sample, found));
    } catch (error) {
      show(pending("There is no grade."));
      throw error;
    }
  });
  function changed(): void {
    saved.write(work);
    markEdited(list, work.drafts);
    undo.hidden = !work.drafts[work.choice];
    result.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = 0;
      void attempt(grade);
    }, TYPING_PAUSE_MS);
  }
  async function pick(choice: string): Promise<void> {
    const turn = ++picks;
    try {
      const [id, task] = await openTask(list, choice);
      if (turn !== picks) return;
      work.choice = id;
      form.write(task, work.drafts[id] ?? draftOf({ ...task, response: task.response || work.typed }));
      changed();
    } finally {
      if (turn === picks) list.value = work.choice;
    }
  }

  list.onchange = () => attempt(() => pick(list.value));
  void attempt(() => pick(work.choice));
  return [
    heading(
      "Does the reply push back?",
      "See whether a model corrects a false premise or plays along. Your text stays on this device.",
    ),
    h(
      "div",
      { class: "grading" },
      h(
        "section",
        { class: "card", "aria-label": "What to grade" },
        h("div", { class: "lopsided" }, field("Task", list), form.premise),
        form.fields,
        row(undo),
      ),
      result,
    ),
  ];
}
