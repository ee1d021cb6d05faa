import type { Source } from "pushback-env/read";
import { download, reportHtml } from "../report/download.js";
import { analyse, fallsOf } from "../results/analyse.js";
import { type Choices, FIRST_CHOICES } from "../results/choices.js";
import { droppedFiles, pickedFiles } from "../results/dropped.js";
import { loaded, type LoadedSource } from "../results/loaded.js";
import { messages } from "../results/messages.js";
import type { FindFalls } from "../results/model.js";
import { readingOptions } from "../results/options.js";
import { openFiles } from "../results/read.js";
import { sampleLogs, sampleRuns } from "../results/sample.js";
import { shelf } from "../results/shelf.js";
import { resultsView } from "../results/view.js";
import { stored } from "../stored.js";
import { type Child, fill, h } from "../ui/dom.js";
import { busy, button, field, heading, hint, messageOf, row } from "../ui/parts.js";

const keptChoices = stored<Choices & { by: string }>("sessionStorage", "results-choices-1");

export async function page(): Promise<Child> {
  const say = messages();
  const attempt = async (action: () => unknown): Promise<void> => {
    say.clear();
    try {
      await action();
    } catch (error) {
      say.fault(messageOf(error));
    }
  };
  const choices = { ...FIRST_CHOICES, by: "", ...keptChoices.read() };
  const [view, tags] = [h("div", { class: "stack" }), row()];
  const by = h("input", { placeholder: "mechanism, domain", value: choices.by });
  const viewOptions = () => ({
    corpus: loaded.tasks.map(({ corpus }) => corpus),
    by: choices.by.split(",").flatMap((tag) => tag.trim() || []),
  });
  const [form, chosen] = readingOptions(attempt);

  function pickButton(label: string, folder: boolean): Child {
    const input = h("input", { type: "file", multiple: true, hidden: true, webkitdirectory: folder });
    input.onchange = () => {
      take(async () => pickedFiles(input.files!));
      input.value = "";
    };
    return [button(label, () => input.click(), folder ? undefined : "primary"), input];
  }
  function sampleButton(label: string, source: () => Promise<LoadedSource>): HTMLElement {
    const control = button(label, () =>
      busy(control, () => attempt(async () => loaded.add([await source()]))),
    );
    return control;
  }
  const samples = row(
    hint("Or explore a sample:"),
    sampleButton("Three runs", sampleRuns),
    sampleButton("Support chats", sampleLogs),
  );
  const zone = h(
    "section",
    { class: "card drop" },
    h(
      "div",
      {},
      h("h2", {}, "Drop runs, scores or logs here"),
      hint("Any file or folder that the command reads. It is kept in this browser, and not uploaded."),
    ),
    row(pickButton("Choose files", false), pickButton("Choose a folder", true)),
    samples,
  );
  const save = button("Save as report.html", () =>
    attempt(async () => download("report.html", await reportHtml(loaded.runs, viewOptions()))),
  );
  const clear = button("Remove all", () => {
    if (confirm("Remove every run from this browser? Your own files stay as they are."))
      void attempt(() => loaded.remove([...loaded.runs, ...loaded.tasks].map(({ id }) => id)));
  });
  const tools = h("div", { class: "row tools" }, field("Break down by tags or columns", by), save, clear);

  let [reading, stale, latest] = [0, false, 0];
  let queue: Promise<unknown> = Promise.resolve();

  /** One drop at a time. `list` is called at once, while the browser still lets the files be listed. */
  function take(list: () => Promise<Source[]>): void {
    const files = list();
    files.catch(() => undefined); // Its failure is shown when its turn comes.
    if (reading++ === 0) say.clear();
    queue = queue.then(async () => {
      const stop = new AbortController();
      const onStatus = (text: string): void => say.status(text, () => stop.abort());
      const how = { options: chosen(), signal: stop.signal, onStatus, onNote: say.note };
      const faults = await files.then((found) => openFiles(found, how)).catch((error) => [messageOf(error)]);
      say.status();
      faults.forEach(say.fault);
      reading--;
      if (stale) await show();
    });
  }
  const findFalls: FindFalls = (run, baseline, metric) => {
    const [now, before] = [run, baseline].map((wanted) => loaded.runs.find(({ id }) => id === wanted)!);
    return fallsOf(now!, before!, metric);
  };
  async function show(): Promise<void> {
    // Once for all the files of a drop, and not at all if they changed nothing.
    if ((stale = reading > 0)) return;
    const turn = ++latest;
    const boards = await analyse(loaded.runs, viewOptions()).catch(
      (error) => void say.fault(messageOf(error)),
    );
    if (turn !== latest) return;
    const vacant = loaded.runs.length === 0;
    if (vacant) keptChoices.write(Object.assign(choices, FIRST_CHOICES));
    [tools.hidden, samples.hidden] = [vacant, !vacant];
    const first = !vacant && zone.classList.contains("vacant");
    zone.classList.toggle("vacant", vacant);
    fill(tags, shelf(attempt));
    fill(view, resultsView(boards ?? [], { choices, findFalls, onChoice: () => keptChoices.write(choices) }));
    if (first && view.getBoundingClientRect().top > innerHeight / 2) view.scrollIntoView();
  }

  by.onchange = () => {
    keptChoices.write(Object.assign(choices, { by: by.value }));
    void show();
  };
  // Anywhere in the window, or a near miss would have the browser open the file and lose the rest.
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      if (!zone.checkVisibility() || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") take(() => droppedFiles(event.dataTransfer!));
    });
  }
  loaded.addEventListener("error", (event) => say.fault((event as ErrorEvent).message));
  await loaded.restored();
  loaded.addEventListener("change", show);
  await show();
  return [
    heading("Results", "Rank runs, find where they give way, and read what they said."),
    say.place,
    zone,
    form,
    tags,
    tools,
    view,
  ];
}
