import { fill, h } from "../ui/dom.js";
import { button, hint } from "../ui/parts.js";

export interface Messages {
  place: HTMLElement;
  clear(): void;
  fault(text: string): void;
  note(text: string): void;
  /** What is under way, and how to stop it. With no text, nothing is. */
  status(text?: string, stop?: () => void): void;
}

/** They stay in view wherever the page is scrolled to, since a file can be dropped anywhere on it. */
export function messages(): Messages {
  const alert = h("div", { class: "alert", role: "alert" });
  const notes = h("div", { class: "stack", role: "status" });
  const progress = h("p", { class: "hint", role: "status" });
  let onStop: (() => void) | undefined;
  const [dismiss, stop] = [button("Dismiss", () => clear()), button("Stop", () => onStop?.())];
  const place = h(
    "div",
    { class: "messages" },
    h("div", { class: "stack" }, alert, notes, progress),
    stop,
    dismiss,
  );

  function settle(): void {
    stop.hidden = !onStop;
    dismiss.hidden = !!onStop || !(alert.textContent || notes.textContent);
    place.hidden = dismiss.hidden && !progress.textContent;
  }
  function clear(): void {
    fill(alert);
    fill(notes);
    settle();
  }
  settle();
  return {
    place,
    clear,
    fault(text) {
      alert.append(alert.textContent ? `\n${text}` : text);
      settle();
    },
    note(text) {
      notes.append(hint(text));
      settle();
    },
    status(text, stopping) {
      fill(progress, text);
      onStop = stopping;
      settle();
    },
  };
}
