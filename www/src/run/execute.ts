import { createCorpus, evaluate, type Progress, type ResultRow } from "pushback-env";
import { sharedGrader } from "../grader.js";
import { openEndpoint } from "./endpoint.js";
import type { Plan } from "./plan.js";
import { discardRun, loadRun, replyStore, saveHeader, saveRow } from "./saved.js";

/** With a wrong URL or model every task fails, and there is no use in waiting for them all. */
const MOST_ERRORS_RUNNING = 8;

interface Watcher {
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  onWarning(message: string): void;
}

/** Two tabs on one stored run would pay for each reply twice. */
export const alone = (work: () => Promise<void>): Promise<void> =>
  navigator.locks.request("pushback-run", { ifAvailable: true }, (lock) =>
    lock ? work() : Promise.reject(new Error("This run is under way in another tab.")),
  );

export function failureOf({ reason }: ResultRow): string {
  const unreachable = /failed to fetch|networkerror|load failed/i.test(reason);
  return unreachable
    ? `${reason}. Check the URL, and that the server allows requests from ${location.origin} (CORS).`
    : reason;
}

/** Starts `wanted`, or goes on with the stored run, asking only for the replies that it lacks. */
export async function execute(wanted: Plan, key: string, watcher: Watcher): Promise<void> {
  const [grader, corpus, saved] = await Promise.all([sharedGrader(), createCorpus(), loadRun()]);
  if (saved && saved.corpus_hash !== corpus.hash)
    throw new Error("The tasks have changed since this run began. Download what it has, then discard it.");
  const plan = saved?.plan ?? wanted;
  const header = { plan, corpus_hash: corpus.hash, total: saved?.total };
  const { policy, close } = await openEndpoint(plan, key, watcher.onWarning);
  // Those that failed before come first, and must not stop the run from ever reaching the rest.
  const failedBefore = new Set(saved?.rows.filter((row) => row.status === "error").map((row) => row.item_id));
  let errorsRunning = 0;
  try {
    await saveHeader(header);
    await evaluate({
      ...{ ...plan, policy, grader, corpus, store: replyStore, signal: watcher.signal },
      // Under another grader, the stored replies are graded again.
      finished: saved?.rows.filter((row) => row.model_hash === grader.info.model_hash),
      async onProgress(progress) {
        const { row, total } = progress;
        if (!header.total) await saveHeader(Object.assign(header, { total }));
        await saveRow(row);
        watcher.onProgress(progress);
        errorsRunning = row.status === "error" ? errorsRunning + Number(!failedBefore.has(row.item_id)) : 0;
        if (errorsRunning >= Math.min(MOST_ERRORS_RUNNING, total)) throw new Error(failureOf(row));
      },
    });
  } finally {
    close();
    // With nothing to lose, the settings should be free to mend.
    if ((await loadRun())?.replies.length === 0) await discardRun();
  }
}
