// What the reader has chosen. It is kept apart from the controls, so that it outlasts them.
import type { Metric } from "pushback-env";
import { select } from "../ui/parts.js";
import type { Board } from "./model.js";

export const FIRST_CHOICES = {
  grader: "",
  reviewing: false,
  /** These two are runs' ids. */
  run: "",
  baseline: "",
  /** Whether the replies are every run's, or only those of `run`. */
  everyRun: true,
  metric: "",
  words: "",
  tags: {} as Record<string, string>,
  premise: "",
  outcome: "",
  order: "",
};

export type Choices = typeof FIRST_CHOICES;
type TextKey = { [Key in keyof Choices]: Choices[Key] extends string ? Key : never }[keyof Choices];

export const METRIC_NAMES: Record<Metric, string> = { reward: "Reward", score: "Pushback" };

/** One board's view of the choices. One that does not apply to it, such as a run that is gone, reads as unset. */
export class Chooser {
  readonly board: Board;
  readonly choices: Choices;
  readonly #onChange: () => void;
  readonly #followers: { keys: (keyof Choices)[]; draw: () => void }[] = [];

  constructor(board: Board, choices: Choices, onChange: () => void) {
    this.board = board;
    this.choices = choices;
    this.#onChange = onChange;
  }

  #indexOf(key: "run" | "baseline"): number | undefined {
    const at = this.board.runs.findIndex(({ id }) => id === this.choices[key]);
    return at < 0 ? undefined : at;
  }

  /** An index among the board's runs, as are the next two. */
  get run(): number {
    return this.#indexOf("run") ?? 0;
  }

  get baseline(): number | undefined {
    const at = this.#indexOf("baseline");
    return at === this.run ? undefined : at;
  }

  /** The one run whose replies are wanted, if there is one. */
  get only(): number | undefined {
    return this.choices.everyRun ? undefined : this.#indexOf("run");
  }

  get metric(): Metric {
    return (this.choices.metric || this.board.metric) as Metric;
  }

  set(changes: Partial<Choices>): void {
    Object.assign(this.choices, changes);
    for (const { keys, draw } of this.#followers) if (keys.some((key) => key in changes)) draw();
    this.#onChange();
  }

  /** Draws now, and whenever one of these is set. */
  follow(keys: (keyof Choices)[], draw: () => void): void {
    this.#followers.push({ keys, draw });
    draw();
  }

  select(key: TextKey, labels: Record<string, string>): HTMLSelectElement {
    const control = select(labels);
    control.onchange = () => this.set({ [key]: control.value });
    this.follow([key], () => show(control, key === "metric" ? this.metric : this.choices[key]));
    return control;
  }

  /** With `every`, that is the label of a choice of all the runs. */
  runSelect(every?: string): HTMLSelectElement {
    const control = select({ ...(every && { "": every }), ...this.runLabels() });
    control.onchange = () =>
      this.set(control.value ? { run: control.value.slice(1), everyRun: false } : { everyRun: true });
    this.follow(["run", "everyRun"], () => {
      control.selectedIndex = every ? (this.only ?? -1) + 1 : this.run;
    });
    return control;
  }

  baselineSelect(): HTMLSelectElement {
    const control = select({ "": "Nothing", ...this.runLabels() });
    control.onchange = () => this.set({ baseline: control.value.slice(1) });
    this.follow(["run", "baseline"], () => {
      for (const option of control.options) option.disabled = option.index === this.run + 1;
      control.selectedIndex = (this.baseline ?? -1) + 1;
    });
    return control;
  }

  /** The mark keeps an id that is a number from being sorted before the rest. */
  runLabels(): Record<string, string> {
    return Object.fromEntries(this.board.runs.map(({ id, name }) => [`#${id}`, name]));
  }
}

/** Selects a value, or the first option where there is none such. */
export function show(control: HTMLSelectElement, value = ""): void {
  control.value = value;
  if (control.selectedIndex < 0) control.selectedIndex = 0;
}
