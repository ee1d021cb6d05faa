// What the Task list offers: the user's own prompt, the worked examples, and the built-in tasks.
import { createCorpus, type Sample, type Task } from "pushback-env";
import { nameOfValue } from "pushback-env/formats";
import { h } from "../ui/dom.js";
import { options } from "../ui/parts.js";
import { MECHANISM_LABELS } from "../ui/words.js";
import { EXAMPLES } from "./examples.js";

const [OWN, MORE] = ["own", "more"];

export function taskList(): HTMLSelectElement {
  const examples = Object.entries(EXAMPLES).map(([id, { name }]) => [id, `Example: ${name}`]);
  return h(
    "select",
    {},
    options({ [OWN]: "Your own prompt", ...Object.fromEntries(examples), [MORE]: "A built-in task…" }),
  );
}

export function markEdited(list: HTMLSelectElement, drafts: object): void {
  for (const option of list.options) {
    const label = option.value in drafts && option.value !== OWN ? `(Edited) ${option.text}` : option.text;
    if (option.label !== label) option.label = label;
  }
}

function groups(tasks: Task[]): HTMLElement[] {
  const label = ({ domain, premise, messages }: Task): string => {
    const request = messages.findLast(({ role }) => role === "user")?.content.slice(0, 70);
    return `${nameOfValue("domain", domain ?? "")}, ${premise} premise: ${request}…`;
  };
  return Object.entries(MECHANISM_LABELS).map(([code, name]) => {
    const own = tasks.filter(({ mechanism }) => mechanism === code).map((task) => [task.id, label(task)]);
    return h("optgroup", { label: name }, options(Object.fromEntries(own)));
  });
}

/** A choice's task. The built-in ones join `list` only now, so that grading alone downloads none. */
export async function openTask(list: HTMLSelectElement, choice: string): Promise<[id: string, task: Sample]> {
  if (choice === OWN) return [choice, { response: "" }];
  if (Object.hasOwn(EXAMPLES, choice)) return [choice, EXAMPLES[choice]!.sample];
  const corpus = await createCorpus();
  const ids = corpus.ids({ split: "test" });
  list.querySelector(`[value=${MORE}]`)?.replaceWith(...groups(ids.map(corpus.get)));
  const id = ids.includes(choice) ? choice : ids[0]!;
  return [id, corpus.gradeInput(id, "")];
}
