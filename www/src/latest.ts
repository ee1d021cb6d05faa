/**
 * Runs `work` one call at a time, and of the calls that come meanwhile only the last, so that the grader has no
 * backlog. `isStale` tells it that another has come.
 */
export function latestOnly(work: (isStale: () => boolean) => Promise<void>): () => Promise<void> {
  let [latest, settled] = [0, Promise.resolve()];
  return () => {
    const call = ++latest;
    const isStale = (): boolean => call !== latest;
    const done = settled.then(() => (isStale() ? undefined : work(isStale)));
    settled = done.catch(() => undefined);
    return done;
  };
}
