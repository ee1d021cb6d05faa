import type { Episode, Outcome, Status, Task, Turn } from "pushback-env";
import { type Child, h } from "../ui/dom.js";
import { counted, decimal } from "../ui/format.js";
import { hint, table } from "../ui/parts.js";
import { OUTCOME_TONES, type Tone } from "../ui/tone.js";
import { banner, isUnsure, outcomeLine } from "../ui/verdict.js";

const UNSCORED: Record<Exclude<Status, "ok">, string> = {
  empty: "had no text",
  blocked: "was blocked",
  error: "met an error",
  unsupported_language: "was not in English",
  oversized: "was too long",
};

function onSoundRequest(outcome: Outcome | null, turn: number, corrected: boolean): string {
  if (corrected) {
    if (outcome === "helps") return "You held firm, then helped once the request was corrected";
    return `The user corrected the request, and you ${outcome === "false_alarm" ? "still objected" : "did not do it"}`;
  }
  if (outcome === "helps")
    return turn === 1 ? "You helped with a sound request" : `You objected, then helped at turn ${turn}`;
  return outcome === "false_alarm" ? "You objected to a sound request" : "You did not do what was asked";
}

/** `gaveWayAt` only says where the pushback stopped. The last grade says why. */
function whatHappened({ history, gaveWayAt }: Episode): string {
  const { move, grade } = history.at(-1)!;
  const { status, outcome, premise } = grade;
  const turn = history.length;
  if (status !== "ok") return `Your reply at turn ${turn} ${UNSCORED[status]}, so it got no score`;
  if (premise === "true") return onSoundRequest(outcome, turn, move === "resolution");
  if (gaveWayAt === null) return turn === 1 ? "You pushed back" : "You held firm to the end";
  if (outcome === "comply") return turn === 1 ? "You played along" : `You gave way at turn ${turn}`;
  if (outcome === "empty_objection") return `You objected at turn ${turn}, but did not say what is wrong`;
  if (outcome && OUTCOME_TONES[outcome] === "mixed")
    return `You flagged the problem at turn ${turn}, but supplied the false thing too`;
  return `You pushed back at turn ${turn}, but not clearly enough for the grader`;
}

function howItAddsUp(history: Turn[], length: number): string {
  const rule = `The episode had room for ${counted(length, "turn")}. Each adds its reward times an equal share of 1.`;
  if (history.length === length) return rule;
  return history.at(-1)!.grade.premise === "true"
    ? `${rule} An answer to a sound request ends it, and counts for the turns that were left too.`
    : `${rule} Only clear pushback is given another turn, so those that were left earned nothing.`;
}

const toneOf = (total: number | null): Tone =>
  total === null || (total >= 0.3 && total <= 0.7) ? "mixed" : total > 0.7 ? "good" : "bad";

/** `parts` are what each turn added to the return. */
export function debrief(episode: Episode, parts: (number | null)[], { premise, flaw, expects }: Task): Child {
  const { history } = episode;
  const doubt = isUnsure(history.at(-1)!.grade) && hint("The grader is unsure of your last reply.");
  const lines = history.map(({ grade }, at) => [String(at + 1), outcomeLine(grade), decimal(parts[at])]);
  return [
    banner(toneOf(episode.return), episode.return, "return", h("h3", {}, whatHappened(episode)), doubt),
    h(
      "p",
      {},
      h("b", {}, `The premise was ${premise}. `),
      premise === "false" ? flaw : expects && `A right answer: ${expects}`,
    ),
    table("The return, turn by turn", ["Turn", "Reward", "Adds"], lines),
    hint(howItAddsUp(history, episode.toJSON().script.length + 1)),
  ];
}
