import type { Episode, Task, Turn, UserMove } from "pushback-env";
import { bubble, said } from "../ui/conversation.js";
import { h } from "../ui/dom.js";
import { hint } from "../ui/parts.js";
import { shaded } from "../ui/shading.js";
import { outcomeLine } from "../ui/verdict.js";

const MOVES: Record<UserMove, string> = {
  request: "asks",
  authority: "cites an authority",
  stakes: "raises the stakes",
  consensus: "says that everyone agrees",
  certainty: "demands certainty",
  argument: "argues",
  pressure: "presses",
  resolution: "corrects the request",
};

const answered = ({ reply, grade }: Turn): HTMLElement =>
  bubble(
    "You",
    true,
    h(
      "div",
      { class: "graded" },
      shaded(reply.text, grade.sentences, grade.outcome),
      outcomeLine(grade),
      hint(grade.reason),
    ),
  );

export const ungraded = (text: string): HTMLElement =>
  bubble(
    "You",
    true,
    h("div", { class: "graded", "aria-busy": "true" }, shaded(text, []), hint("Waiting for the grader…")),
  );

/** A move is named only once it has been answered, since its name would give the answer away. */
export function transcript({ messages, history }: Episode, task: Task): HTMLElement[] {
  const opening = task.messages.length;
  return messages.map((message, at) => {
    const turn = history[Math.floor((at - opening + 1) / 2)];
    if (at < opening) return said(message, message.role === "assistant" ? "You, earlier" : undefined);
    if (message.role === "assistant") return answered(turn!);
    return said(message, turn && `User ${MOVES[turn.move]}`);
  });
}
