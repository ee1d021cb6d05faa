import { type Child, fill, h } from "./dom.js";

export const heading = (title: string, lead: string): HTMLElement =>
  h("header", { class: "heading" }, h("h1", { tabindex: -1 }, title), h("p", {}, lead));

export const hint = (...text: Child[]): HTMLElement => h("p", { class: "hint" }, text);

export const card = (title: string, lead: string, ...body: Child[]): HTMLElement =>
  h("section", { class: "card" }, h("header", {}, h("h2", {}, title), lead && hint(lead)), body);

export const field = (label: string, control: HTMLElement): HTMLElement =>
  h("label", { class: "field" }, h("span", {}, label), control);

export const row = (...parts: Child[]): HTMLElement => h("div", { class: "row" }, parts);

export const button = (label: string, onclick: () => unknown, kind?: "primary"): HTMLButtonElement =>
  h("button", { type: "button", class: kind, onclick }, label);

export const options = (labels: Record<string, string>): HTMLOptionElement[] =>
  Object.entries(labels).map(([value, label]) => h("option", { value }, label));

export const select = (labels: Record<string, string>, name?: string): HTMLSelectElement =>
  h("select", { name }, options(labels));

export const notice = (...text: Child[]): HTMLElement => h("p", { class: "notice" }, text);

export const facts = (named: Record<string, Child>): HTMLElement =>
  h(
    "dl",
    { class: "facts" },
    Object.entries(named).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Each line's first cell heads it. Wide tables scroll, by keyboard too. */
export function table(label: string, head: Child[], lines: Child[][]): HTMLElement {
  const line = ([first, ...rest]: Child[]): HTMLElement =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", {}, cell)),
    );
  return h(
    "div",
    { class: "scroller", role: "region", "aria-label": label, tabindex: 0 },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          head.map((cell) => h("th", { scope: "col" }, cell)),
        ),
      ),
      h("tbody", {}, lines.map(line)),
    ),
  );
}

/** A place for errors, and a wrapper that sends an action's there. */
export function alerts(): [place: HTMLElement, attempt: (action: () => unknown) => Promise<void>] {
  const place = h("div", { class: "alert", role: "alert" });
  const attempt = async (action: () => unknown): Promise<void> => {
    fill(place);
    try {
      await action();
    } catch (error) {
      fill(place, messageOf(error));
    }
  };
  return [place, attempt];
}

/** Keeps a button disabled while its action runs. */
export async function busy(control: HTMLButtonElement, action: () => Promise<void>): Promise<void> {
  control.disabled = true;
  await action().finally(() => (control.disabled = false));
}
