import { nameOfValue } from "pushback-env/formats";
import { type Child, h } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { button, card, field, options } from "../ui/parts.js";
import { OUTCOME_NAMES, outcomeName, PREMISE_NAMES, UNSCORED_NAMES } from "../ui/words.js";
import { type Chooser, show } from "./choices.js";
import { entry, runChip } from "./entry.js";
import type { Answer, Item } from "./model.js";
import { pager } from "./pager.js";
import { ORDERS, search } from "./search.js";

const PAGE = 12;
const MOST_CHIPS = 6;
const MOST_OPTIONS = 500;

function tagFilters(chooser: Chooser): { tag: string; control: HTMLSelectElement }[] {
  const { items, runs } = chooser.board;
  const { by } = runs[0]!.summary;
  return (by.length > 0 ? by : ["mechanism", "domain"]).flatMap((tag) => {
    const values = [
      ...new Set(items.flatMap(({ tags }) => (Object.hasOwn(tags, tag) ? tags[tag]! : []))),
    ].sort();
    if (values.length === 0) return [];
    const option = (value: string): HTMLOptionElement =>
      h("option", { value }, nameOfValue(tag, value) || value);
    const control = h("select", {}, options({ "": "Any" }), values.slice(0, MOST_OPTIONS).map(option));
    control.onchange = () => chooser.set({ tags: { ...chooser.choices.tags, [tag]: control.value } });
    chooser.follow(["tags"], () => {
      const value = chooser.choices.tags[tag] ?? "";
      // A cell of the heat map may have a value that is too far down to be listed.
      if (values.indexOf(value) >= MOST_OPTIONS) control.append(option(value));
      show(control, value);
    });
    return { tag, control };
  });
}

export function explorer(chooser: Chooser): HTMLElement {
  const { board, choices } = chooser;
  const { items, runs } = board;
  const filters = tagFilters(chooser);
  const words = h("input", { type: "search", placeholder: "Prompts, replies and ids" });
  words.oninput = () => chooser.set({ words: words.value });
  const clear = button("Clear filters", () => chooser.set({ words: "", tags: {}, premise: "", outcome: "" }));
  const form = h(
    "form",
    { class: "filters", role: "search", onsubmit: (event) => event.preventDefault() },
    field("Search", words),
    runs.length > 1 && field("Replies of", chooser.runSelect("Every run")),
    filters.map(({ tag, control }) => field(capitalised(tag), control)),
    field("Premise", chooser.select("premise", { "": "Any", ...PREMISE_NAMES })),
    field("Outcome", chooser.select("outcome", { "": "Any", ...OUTCOME_NAMES, ...UNSCORED_NAMES })),
    field("Order", chooser.select("order", ORDERS)),
    clear,
  );

  function line(item: Item, at: number): Child {
    const { only, baseline } = chooser;
    const place = ({ run }: Answer): number => (run === only ? 0 : run === baseline ? 1 : 2);
    const answers = only === undefined ? item.answers : item.answers.toSorted((a, b) => place(a) - place(b));
    const own = answers.filter(({ run }) => run === (only ?? run));
    const chips = own
      .slice(0, MOST_CHIPS)
      .map((answer) =>
        runChip(answer.earned, runs[answer.run]!.name, own.length === 1 && h("b", {}, outcomeName(answer))),
      );
    const drawn = entry(item, answers, runs, [
      chips,
      own.length > MOST_CHIPS && `+${own.length - MOST_CHIPS}`,
    ]);
    drawn.open = at === 0;
    return drawn;
  }
  const pages = pager(PAGE, "task", line);
  chooser.follow(["run", "everyRun", "words", "tags", "premise", "outcome", "order"], () => {
    if (words.value !== choices.words) words.value = choices.words;
    const tags = filters.map(({ tag, control }): [string, string] => [tag, control.value]);
    clear.hidden = !(choices.words || choices.premise || choices.outcome || tags.some(([, value]) => value));
    pages.show(search(items, { ...choices, tags, run: chooser.only }));
  });

  const section = card("Replies", "Every task, with each run's reward and reply.", form, pages.parts);
  section.tabIndex = -1;
  section.classList.add("replies");
  return section;
}
