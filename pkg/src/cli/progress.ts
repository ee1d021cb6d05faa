import cliProgress from "cli-progress";
import type { LoadProgress } from "../loading/download.js";
import { note } from "./terminal.js";

const { Format, SingleBar } = cliProgress;

const LOG_EVERY_MS = 15_000;

export interface Meter {
  update(done: number, detail?: string): void;
  stop(): void;
}

/** A bar on a terminal, and a line now and then in the log of a long job. `start` is how much was done before. */
export function showProgress(total: number, quiet = false, start = 0): Meter {
  if (quiet) return { update: () => undefined, stop: () => undefined };
  const bar = new SingleBar({
    ...{
      barsize: 24,
      etaBuffer: 200,
      clearOnComplete: true,
      noTTYOutput: true,
      notTTYSchedule: LOG_EVERY_MS,
    },
    format(options, { progress, value, eta }, { detail = "" }) {
      const known = value > start && value < total && Number.isFinite(eta);
      const left = known ? `${Format.TimeFormat(eta, options, 1)} left` : "";
      return [`[${Format.BarFormat(progress, options)}]`, `${value}/${total}`, left, detail]
        .filter(Boolean)
        .join("  ");
    },
    // Left alone, wrapping stays switched off in the terminal of a run that is killed.
    linewrap: true,
  });
  const from = Date.now() + (process.stderr.isTTY ? 0 : LOG_EVERY_MS);
  function update(done: number, detail?: string): void {
    if (bar.isActive) bar.update(done, { detail });
    else if (Date.now() >= from) bar.start(total, (start = done), { detail });
  }
  update(start);
  return { update, stop: () => bar.stop() };
}

/** Notes each tenth of a large download. */
export function showDownloads(quiet = false): (progress: LoadProgress) => void {
  let shown = "";
  return ({ file, loaded, total = 0 }) => {
    if (quiet || total < 2 ** 20 || loaded === total) return;
    const line = `Downloading ${file}: ${Math.floor((10 * loaded) / total) * 10}%`;
    if (line !== shown) note((shown = line));
  };
}
