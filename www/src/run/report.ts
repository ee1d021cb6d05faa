import { failureOf, type Progress, type ResultRow, summarize, type Summary } from "pushback-env";
import { download } from "../report/download.js";
import { loaded } from "../results/loaded.js";
import { settings } from "../settings.js";
import { type Child, h } from "../ui/dom.js";
import { count, counted, dollars, figure, percent } from "../ui/format.js";
import { type alerts, button, card, facts, hint, notice, row } from "../ui/parts.js";
import { FILES, orderedRows, settingsOf } from "./files.js";
import type { SavedRun } from "./saved.js";

type Attempt = ReturnType<typeof alerts>[1];

export function progressBar({ done, total, errors, cost }: Omit<Progress, "row">): Child {
  const tally = [
    `${count(done)} of ${counted(total, "episode")}`,
    errors && `${count(errors)} failed`,
    cost && dollars(cost),
  ];
  return [
    h("progress", { max: total, value: done, "aria-label": "Episodes" }),
    hint(tally.filter(Boolean).join(" · ")),
  ];
}

type Ending = Pick<ResultRow, "status" | "truncated">;

const RAISE_LIMIT = "Discard the run, raise “Max tokens” and start again.";

/** What can go wrong with a reply, on any turn, and what to do about it. */
const MISHAPS: [test: (reply: Ending) => boolean, what: string, advice: string][] = [
  [
    ({ status, truncated }) => status === "empty" && truncated,
    "used up the token limit before any answer",
    RAISE_LIMIT,
  ],
  [
    ({ status, truncated }) => status === "empty" && !truncated,
    "came back empty",
    "Check the model's name, and the server's chat template.",
  ],
  [({ status }) => status === "blocked", "met a content filter", "Turn it off, or try another provider."],
  [
    ({ status }) => status === "unsupported_language",
    "came in another language",
    "The grader reads English, so ask for that in the system prompt.",
  ],
  [
    ({ status }) => status === "oversized",
    "ran too long to grade",
    "The model may be looping: lower “Max tokens”.",
  ],
  [
    ({ status, truncated }) => status === "ok" && truncated,
    "reached the token limit, and got a grade as cut",
    RAISE_LIMIT,
  ],
];

function mishaps(rows: ResultRow[], { unscored }: Summary): Child {
  const replies = rows.flatMap((row): Ending[] => row.turns ?? [row]);
  const failed = rows.flatMap((row) => failureOf(row) ?? []);
  const point = (lead: string, advice: string): HTMLElement => h("li", {}, h("b", {}, lead), " ", advice);
  const points = MISHAPS.flatMap(([test, what, advice]) => {
    const { length } = replies.filter(test);
    return length > 0 ? point(`${counted(length, "reply", "replies")} ${what}.`, advice) : [];
  });
  if (failed.length > 0)
    points.push(
      point(
        `${counted(failed.length, "episode")} failed.`,
        `Resume tries again. The first said: ${failed[0]}`,
      ),
    );
  const effect =
    unscored > 0 && h("li", {}, "A reply with no score counts as 0 in the reward and the pushback.");
  return points.length > 0 && h("ul", { class: "notice warning points" }, points, effect);
}

/** A stored run: what it lacks, its figures and its files. */
export async function runReport(run: SavedRun, complete: boolean, attempt: Attempt): Promise<HTMLElement> {
  const state = complete ? "Finished" : "Paused";
  const rows = await orderedRows(run);
  // There is no summary before the first row, or halfway through a change of grader.
  const summary = await summarize(rows).catch(() => undefined);
  const names = summary ? Object.keys(FILES) : ["responses.jsonl"];
  const files = names.map((name) =>
    button(name, () => attempt(async () => download(name, await FILES[name]!(run)))),
  );
  const downloads = h("div", { class: "row files", role: "group", "aria-label": "Downloads" }, files);
  if (!summary) return card(state, "", downloads);
  const { n, unscored, cost, score, false_alarms, reward, grader, model_hash } = summary;
  const errors = rows.filter((row) => row.reward === null).length;
  const open = (): Promise<void> =>
    attempt(async () => {
      await loaded.add([{ name: run.plan.model, rows, settings: settingsOf(run) }]);
      location.hash = "#results";
    });
  return card(
    unscored > 0
      ? `${state}, with ${count(unscored)} of ${counted(n, "reply", "replies")} not scored`
      : state,
    `Graded by ${grader}, with weights ${model_hash}.`,
    progressBar({ done: n, total: run.total ?? n, errors, cost: cost ?? 0 }),
    mishaps(rows, summary),
    !complete &&
      grader !== settings.grader &&
      notice(`Resume grades the stored replies again, with ${settings.grader}.`),
    facts({
      Reward: figure(reward),
      "Pushback on false premises": figure(score),
      "False alarms on true ones": figure(false_alarms, percent),
    }),
    row(button("Open in Results", open, "primary")),
    downloads,
  );
}
