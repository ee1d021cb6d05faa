import type { ViewOptions, ViewRun } from "../results/analyse.js";
import { fillReport } from "./fill.js";

export { download } from "./save.js";

export const reportHtml = async (runs: ViewRun[], options: ViewOptions = {}): Promise<string> =>
  fillReport((await import("virtual:report-template")).default, runs, options);
