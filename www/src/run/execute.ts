import { createCorpus, evaluate, failureOf, type Progress, selectTasks } from "pushback-env";
import { sharedGrader } from "../grader.js";
import { openEndpoint } from "./endpoint.js";
import type { Plan } from "./plan.js";
import { discardRun, type Header, loadRun, replyStore, saveHeader, saveRow } from "./saved.js";
import type { Traffic } from "./traffic.js";

/** With a wrong URL or model every task fails, and there is no use in waiting for them all. */
const MOST_ERRORS_RUNNING = 8;

interface Watcher {
  /** Lets the replies under way land. */
  stop: AbortSignal;
  /** Drops them. */
  signal: AbortSignal;
  traffic: Traffic;
  onProgress(progress: Progress): void;
  onWarning(message: string): void;
}

const identity = (run: Header | undefined): string =>
  JSON.stringify([run?.id, { ...run?.plan, concurrency: null }]);

const whenAborted = (signal: AbortSignal): Promise<never> =>
  new Promise((_, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
  });

/**
 * Does `work` only if the stored run is still the one `shown`, and no other tab is at it. Otherwise a
 * stale tab would send its key to another run's server, or discard that run.
 */
export const onShownRun = (shown: Header | undefined, work: () => Promise<void>): Promise<void> =>
  navigator.locks.request("pushback-run", { ifAvailable: true }, async (lock) => {
    if (!lock) throw new Error("A run is under way in another tab.");
    if (identity(await loadRun()) !== identity(shown))
      throw new Error("Another tab has changed the stored run, so nothing was sent or discarded.");
    return work();
  });

/** Starts `wanted`, or goes on with the stored run, asking only for the replies that it lacks. */
export async function execute(wanted: Plan, key: string, watcher: Watcher): Promise<void> {
  const [grader, builtIn, saved] = await Promise.race([
    Promise.all([sharedGrader(), createCorpus(), loadRun()]),
    whenAborted(watcher.stop),
  ]);
  const plan = { ...(saved?.plan ?? wanted), concurrency: wanted.concurrency };
  const { corpus, taskIds, record } = selectTasks(builtIn, plan, saved && { ...saved, turns: plan.turns });
  const header = {
    id: saved ? saved.id : crypto.randomUUID(),
    plan,
    corpus_hash: record.corpus_hash,
    tasks: record.tasks,
    total: saved?.total,
  };
  const { policy, close } = await openEndpoint(plan, key, watcher.onWarning, watcher.traffic);
  // Those that failed before come first, and must not stop the run from ever reaching the rest.
  const failedBefore = new Set(saved?.rows.filter((row) => row.reward === null).map((row) => row.item_id));
  let errorsRunning = 0;
  try {
    await saveHeader(header);
    await evaluate({
      ...plan,
      policy,
      grader,
      corpus,
      taskIds,
      store: replyStore,
      stop: watcher.stop,
      signal: watcher.signal,
      finished: saved?.rows,
      async onProgress(progress) {
        const { row, total } = progress;
        if (header.total !== total) await saveHeader(Object.assign(header, { total }));
        await saveRow(row);
        watcher.onProgress(progress);
        errorsRunning = row.reward === null ? errorsRunning + Number(!failedBefore.has(row.item_id)) : 0;
        if (errorsRunning >= Math.min(MOST_ERRORS_RUNNING, total)) throw new Error(failureOf(row));
      },
    });
  } finally {
    close();
    // With nothing to lose, the settings should be free to mend.
    if ((await loadRun())?.replies.length === 0) await discardRun();
  }
}
