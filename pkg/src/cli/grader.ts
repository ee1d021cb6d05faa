import { availableParallelism } from "node:os";
import type { Pooling } from "../../wasm/pushback.js";
import { createGrader, type Grader, type GraderName } from "../api/grader.js";
import type { HalbenchOptions } from "../api/halbench.js";
import { PushbackError } from "../errors.js";
import { isService } from "../embedding/source.js";
import { isUrl } from "../loading/folder.js";
import { createGraderPool, MOST_THREADS } from "../node/pool.js";
import { showDownloads } from "./progress.js";
import { note } from "./terminal.js";

export interface EmbedderFlags {
  embedder?: string;
  pooling?: Pooling;
  serviceModel?: string;
  quiet?: boolean;
}

export interface GraderFlags extends EmbedderFlags {
  grader?: string;
  weights?: string;
  endpoints?: string;
  threads?: number;
}

/** Below this many replies, a thread takes longer to start than it saves. */
const REPLIES_A_THREAD: Record<GraderName, number> = { stance: 24, lite: 400, halbench: 8 };
/** An embedder can take gigabytes, and each thread holds a copy. */
const HALBENCH_THREADS = 4;

export function embedderOptions({ embedder, pooling, serviceModel, quiet }: EmbedderFlags): HalbenchOptions {
  return { embedder, pooling, serviceModel, onProgress: showDownloads(quiet), onWarning: note };
}

/** The grader that the flags ask for, on as many threads as `replies` can keep busy. */
export async function openGrader(
  flags: GraderFlags,
  replies: number,
): Promise<{ grader: Grader; threads: number }> {
  const { embedder, endpoints, weights } = flags;
  const choice = flags.grader ?? (embedder || endpoints ? "halbench" : "stance");
  if (isUrl(choice)) {
    if (embedder || endpoints || weights)
      throw new PushbackError(
        "invalid_input",
        "a grader at a URL takes no --embedder, --endpoints or --weights",
      );
    const { connectGrader } = await import("../client/index.js");
    return {
      grader: await connectGrader(choice, { token: process.env.PUSHBACK_TOKEN || undefined }),
      threads: 1,
    };
  }
  const name = choice as GraderName;
  const remote = name === "halbench" && (!embedder || isService(embedder));
  const most =
    flags.threads ?? Math.min(availableParallelism(), name === "halbench" ? HALBENCH_THREADS : MOST_THREADS);
  const threads = remote ? 1 : Math.min(most, Math.floor(replies / REPLIES_A_THREAD[name]) || 1);
  const options = { ...embedderOptions(flags), grader: name, model: weights, endpoints };
  return {
    grader: await (threads > 1 ? createGraderPool({ ...options, threads }) : createGrader(options)),
    threads,
  };
}
