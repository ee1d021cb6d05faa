import { PushbackError } from "../../errors.js";
import { directoryAt } from "../../node/read.js";
import { changes } from "../../pipeline/settings.js";
import { type Manifest, manifestIn } from "../../read/run-folder.js";

export { FILES, type Manifest, originOf, type Server } from "../../read/run-folder.js";

export const readManifest = (folder: string): Promise<Manifest | undefined> =>
  manifestIn(directoryAt(folder));

/** The corpus may change, so long as the run's own tasks do not. */
const binding = ({ settings: { corpus_hash, ...settings }, shard }: Manifest): Record<string, unknown> => ({
  ...settings,
  shard,
});

export const START_ANOTHER = "To start another run, use another --out, or --no-resume";

/** A run may grow by more tasks or repeats, and may be scored later or again, but nothing else may change. */
export function checkResumable(folder: string, old: Manifest, now: Manifest): void {
  const differing = changes(binding(old), binding(now));
  if ((now.limit ?? Infinity) < (old.limit ?? Infinity))
    differing.push(...changes({ limit: old.limit }, { limit: now.limit }));
  if (now.repeats < old.repeats)
    differing.push(...changes({ repeats: old.repeats }, { repeats: now.repeats }));
  if (differing.length > 0) {
    throw new PushbackError(
      "invalid_input",
      `${folder} holds a run with other settings: ${differing.join("; ")}. ${START_ANOTHER}`,
    );
  }
}

/** A model's name says little: two servers can each call theirs `local`. */
export function checkServer(folder: string, { server: old }: Manifest, { server: now }: Manifest): void {
  if (!old || old.hash === now?.hash) return;
  const other = old.origin === now?.origin ? "another path or query there" : now?.origin;
  throw new PushbackError(
    "invalid_input",
    `${folder} holds replies from ${old.origin}, not from ${other}. ${START_ANOTHER}. If it is the same model, add --allow-new-server`,
  );
}
