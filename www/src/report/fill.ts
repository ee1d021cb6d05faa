import type { Corpus } from "pushback-env";
import { analyse } from "../results/analyse.js";
import type { NamedRows } from "../results/model.js";

const SLOT = '<script id="boards" type="application/json">';

/** Works out the figures, and writes them into the page that scripts/build-report.mjs made. */
export async function fillReport(template: string, runs: NamedRows[], corpus?: Corpus): Promise<string> {
  // With no `<` in it, no reply can end the element.
  const data = JSON.stringify(await analyse(runs, corpus)).replaceAll("<", "\\u003c");
  return template.replace(SLOT, () => SLOT + data);
}
