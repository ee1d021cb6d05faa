import { type Child, fill, h } from "../ui/dom.js";
import { count, counted } from "../ui/format.js";
import { button, row } from "../ui/parts.js";

export interface Pager<T> {
  parts: Child;
  show(all: T[]): void;
}

/** Only a page is ever in the document, which is what keeps large runs smooth. */
export function pager<T>(size: number, noun: string, draw: (one: T, at: number) => Child): Pager<T> {
  const list = h("div", { class: "paged" });
  const place = h("span", { class: "hint", role: "status" });
  const [back, next] = [button("Previous", () => turn(-size)), button("Next", () => turn(size))];
  let [held, first] = [[] as T[], 0];

  function show(all: T[], from = 0): void {
    [held, first] = [all, from];
    const page = all.slice(from, from + size);
    fill(list, page.map(draw));
    const span = `${count(from + 1)} to ${count(from + page.length)}`;
    fill(place, page.length > 0 ? `${span} of ${counted(all.length, noun)}` : `No ${noun} matches.`);
    [back.disabled, next.disabled] = [from === 0, from + size >= all.length];
    back.hidden = next.hidden = all.length <= size;
  }
  function turn(by: number): void {
    show(held, first + by);
    if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
  }
  return { parts: [list, row(back, next, place)], show };
}
