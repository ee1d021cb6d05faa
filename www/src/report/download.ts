import type { Corpus } from "pushback-env";
import type { NamedRows } from "../results/model.js";
import { h } from "../ui/dom.js";
import { fillReport } from "./fill.js";

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const reportHtml = async (runs: NamedRows[], corpus?: Corpus): Promise<string> =>
  fillReport((await import("virtual:report-template")).default, runs, corpus);
