// The runs and files of tasks that the Results page holds, each with its controls.
import { type Child, fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { runName } from "./leaderboard.js";
import { loaded, type LoadedRun } from "./loaded.js";

type Attempt = (action: () => unknown) => Promise<void>;

const LONGEST_NAME = 80;

const control = (label: string, sign: string, onclick: () => unknown): HTMLButtonElement =>
  h("button", { type: "button", "aria-label": label, title: label, onclick }, sign);

function runTag({ id, name, source }: LoadedRun, attempt: Attempt): HTMLElement {
  const tag = h("span", { class: "tag" });
  const rename = control(`Rename ${name}`, "✎", edit);
  const remove = control(`Remove ${name}`, "×", () => attempt(() => loaded.remove([id])));
  const rest = (): HTMLElement =>
    fill(tag, h("span", { title: `From ${source}` }, runName(name)), rename, remove);
  function edit(): void {
    const input = h("input", { value: name, maxlength: LONGEST_NAME, "aria-label": `New name for ${name}` });
    input.onblur = () => {
      input.onblur = null;
      const chosen = input.value.trim();
      rest();
      if (chosen !== name) void attempt(() => loaded.rename(id, chosen));
    };
    input.onkeydown = (event) => {
      if (event.key === "Escape") input.value = name;
      else if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      input.blur();
      rename.focus();
    };
    fill(tag, input);
    input.select();
  }
  return rest();
}

export const shelf = (attempt: Attempt): Child => [
  loaded.runs.map((run) => runTag(run, attempt)),
  loaded.tasks.map(({ id, name, corpus }) =>
    h(
      "span",
      { class: "tag" },
      h("span", {}, h("bdi", {}, name), " ", h("small", {}, counted(corpus.ids().length, "task"))),
      control(`Remove ${name}`, "×", () => attempt(() => loaded.remove([id]))),
    ),
  ),
];
