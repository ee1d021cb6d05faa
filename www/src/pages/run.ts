import type { Progress } from "pushback-env";
import { execute, onShownRun } from "../run/execute.js";
import { planForm } from "../run/plan.js";
import { progressBar, runReport } from "../run/report.js";
import { discardRun, loadRun, type SavedRun } from "../run/saved.js";
import { watchTraffic } from "../run/traffic.js";
import { underWay } from "../run/under-way.js";
import { settings } from "../settings.js";
import { type Child, fill, h } from "../ui/dom.js";
import { alerts, button, card, field, heading, hint, notice, row } from "../ui/parts.js";

const isComplete = ({ rows, total }: SavedRun): boolean =>
  rows.length === total && rows.every((row) => row.reward !== null && row.model_hash === rows[0]!.model_hash);

export async function page(): Promise<Child> {
  const { fieldsets, concurrency, baseUrl, read, write } = planForm();
  // It has no name, so no browser can ever submit it.
  const key = h("input", {
    type: "password",
    autocomplete: "off",
    placeholder: "Not needed for a local server",
  });
  const start = h("button", { class: "primary" }, "Start");
  // A pressed button keeps its place, disabled, so that a double click cannot land on the next.
  const cancel = button("Cancel", () => {
    underWay.run?.stop.abort();
    [cancel.disabled, drop.hidden] = [true, false];
    report.focus({ preventScroll: true });
  });
  const drop = button("Drop the replies under way", () => underWay.run?.drop.abort());
  const discard = button("Discard run", () => {
    if (confirm("Discard this run's replies? Files that you have downloaded stay as they are."))
      void attempt(() => onShownRun(shown, discardRun).finally(show));
  });
  const [alert, attempt] = alerts();
  const [report, warnings] = [h("div", { class: "stack", tabindex: -1 }), h("div", { class: "stack" })];
  let shown: SavedRun | undefined;

  async function show(): Promise<void> {
    const saved = await loadRun();
    const complete = saved !== undefined && isComplete(saved);
    // A key that was typed for one server must not be left ready to go to another.
    if (saved && saved.plan.baseUrl !== baseUrl()) key.value = "";
    if (saved) write(saved.plan);
    shown = saved;
    fill(report, saved && (await runReport(saved, complete, attempt)));
    for (const fieldset of fieldsets) fieldset.disabled = saved !== undefined;
    fill(start, saved ? "Resume" : "Start");
    start.disabled = concurrency.disabled = complete;
    [start.hidden, cancel.hidden, drop.hidden, discard.hidden] = [complete, true, true, !saved];
  }
  async function run(): Promise<void> {
    const plan = read();
    underWay.run = { stop: new AbortController(), drop: new AbortController() };
    const [stop, signal] = [underWay.run.stop.signal, underWay.run.drop.signal];
    const live = h("div", { class: "stack" }, h("progress", { "aria-label": "Episodes" }));
    const traffic = watchTraffic(new URL(plan.baseUrl).host);
    for (const control of [...fieldsets, concurrency, start]) control.disabled = true;
    [cancel.hidden, cancel.disabled, discard.hidden] = [false, false, true];
    fill(warnings);
    fill(
      report,
      card("Running", `The ${settings.grader} grader scores each reply as it arrives.`, live, traffic.line),
    );
    report.focus({ preventScroll: true });
    const onProgress = (progress: Progress): void => void fill(live, progressBar(progress));
    const onWarning = (message: string): void => warnings.append(notice(message));
    try {
      await onShownRun(shown, () =>
        execute(plan, key.value.trim(), { stop, signal, traffic, onProgress, onWarning }),
      );
    } catch (error) {
      if (!stop.aborted) throw error;
    } finally {
      underWay.run = undefined;
      traffic.close();
      await show();
    }
  }

  const form = h(
    "form",
    { class: "card" },
    fieldsets[0],
    h("div", { class: "lopsided" }, field("API key", key), field("At once", concurrency)),
    fieldsets[1],
    hint(
      `The key stays in memory, and goes only to this URL. The ${settings.grader} grader scores the replies here; `,
      h("a", { href: "#speed" }, "choose another"),
      ".",
    ),
    row(start, cancel, drop, discard),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!underWay.run) void attempt(run);
  };
  await show();
  return h(
    "div",
    { class: "stack wide narrow" },
    heading(
      "Evaluate a model",
      "Send the built-in tasks to any OpenAI-compatible endpoint. Replies are kept in this browser as they arrive, so a reload loses none.",
    ),
    form,
    alert,
    warnings,
    report,
  );
}
