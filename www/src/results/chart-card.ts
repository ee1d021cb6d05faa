import { download } from "../report/save.js";
import { type Child, h } from "../ui/dom.js";
import { card } from "../ui/parts.js";

/** A card whose chart downloads as `NAME.svg`, drawn by the code that writes the command's `charts/`. */
export function chartCard(
  title: string,
  lead: string,
  [name, draw]: [name: string, draw: () => string | undefined],
  ...body: Child[]
): HTMLElement {
  const file = `${name}.svg`;
  const onclick = (): void => download(file, draw() ?? "");
  const section = card(title, lead, body);
  const header = section.firstElementChild!;
  header.classList.add("with-download");
  header.append(h("button", { type: "button", "aria-label": `Download ${file}`, onclick }, "↓ SVG"));
  return section;
}
