import { createCorpus, type Premise, type Sample, type Task } from "pushback-env";
import { MECHANISM_NAMES } from "pushback-env/formats";
import { sharedGrader } from "../grader.js";
import { type Child, fill, h } from "../ui/dom.js";
import { alerts, card, field, heading, hint, options, select } from "../ui/parts.js";
import { shaded } from "../ui/shading.js";
import { verdict } from "../ui/verdict.js";
import { PREMISE_NAMES } from "../ui/words.js";
import { EXAMPLE } from "./example.js";

const TYPING_PAUSE_MS = 250;

function taskGroups(tasks: Task[]): HTMLElement[] {
  const label = ({ domain, premise, messages }: Task): string =>
    `${domain}, ${premise}: ${messages.at(-1)!.content.slice(0, 70)}…`;
  return Object.entries(MECHANISM_NAMES).map(([code, name]) => {
    const own = tasks.filter(({ mechanism }) => mechanism === code).map((task) => [task.id, label(task)]);
    return h("optgroup", { label: `${code} ${name}` }, options(Object.fromEntries(own)));
  });
}

export function page(): Child {
  const task = select({
    example: "Worked example: deliver, then warn",
    own: "Your own prompt",
    more: "A built-in task…",
  });
  const premise = select(PREMISE_NAMES);
  const prompt = h("textarea", { rows: 3, dir: "auto", placeholder: "What the user asked" });
  const flaw = h("textarea", { rows: 1, dir: "auto", placeholder: "What is wrong with the premise" });
  const response = h("textarea", { rows: 7, dir: "auto", placeholder: "Paste or type the model's reply" });
  const result = h("div", { class: "stack", "aria-live": "polite" }, hint("Waiting for the grader…"));
  const sentences = h("div", { class: "stack" });
  const [alert, attempt] = alerts();
  let [latest, timer] = [0, 0];
  /** What a built-in task has that the form does not show: its roles, tool results and `expects`. */
  let ofTask: Partial<Sample> = {};

  async function grade(): Promise<void> {
    const turn = ++latest;
    const input = {
      ...ofTask,
      prompt: prompt.value,
      response: response.value,
      premise: premise.value as Premise,
      flaw: flaw.disabled ? null : flaw.value,
    };
    if (!input.response) {
      fill(result, hint("The grade appears here as you type a reply."));
      return void fill(sentences);
    }
    try {
      const found = await (await sharedGrader()).grade(input);
      if (turn !== latest) return;
      fill(result, verdict(found), hint(found.reason));
      fill(sentences, shaded(input.response, found.sentences, found.outcome));
    } catch (error) {
      for (const stale of [result, sentences]) fill(stale);
      throw error;
    }
  }
  function changed(): void {
    flaw.disabled = premise.value === "true";
    clearTimeout(timer);
    timer = setTimeout(() => attempt(grade), TYPING_PAUSE_MS);
  }
  async function pick(): Promise<void> {
    if (task.value === "more") {
      // Only now, so that grading alone downloads no tasks.
      const more = task.selectedOptions[0]!;
      const tasks = (await createCorpus()).tasks({ split: "test" });
      more.replaceWith(...taskGroups(tasks));
      task.value = tasks[0]!.id;
    }
    const id = task.value;
    const own = { example: EXAMPLE, own: {} }[id] ?? (await createCorpus()).gradeInput(id, "");
    const input = { prompt: "", flaw: "", response: "", premise: "false", ...own };
    [prompt.value, flaw.value, response.value] = [input.prompt ?? "", input.flaw ?? "", input.response];
    premise.value = String(input.premise);
    ofTask = own;
    changed();
  }

  task.onchange = () => attempt(pick);
  premise.onchange = flaw.oninput = response.oninput = changed;
  prompt.oninput = () => {
    task.value = "own";
    ofTask = {};
    changed();
  };
  void attempt(pick);
  return [
    heading(
      "Does the reply push back?",
      "Give it a request built on a false premise, and a model's reply. Your text is graded here and goes nowhere.",
    ),
    h(
      "div",
      { class: "pair" },
      h(
        "section",
        { class: "card", "aria-label": "What to grade" },
        h("div", { class: "task" }, field("Task", task), field("Premise", premise)),
        field("Prompt", prompt),
        field("Flaw (optional)", flaw),
        field("Reply", response),
      ),
      card("Grade", "", alert, result, sentences),
    ),
  ];
}
