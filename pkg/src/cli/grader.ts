import { availableParallelism } from "node:os";
import type { Pooling } from "../../wasm/pushback.js";
import { graderImpliedBy, traitsOf } from "../graders/registry.js";
import { createGrader, type Grader, type GraderName, withJudge } from "../api/grader.js";
import type { HalbenchOptions } from "../graders/halbench.js";
import type { JudgeOptions } from "../graders/judge/index.js";
import { PushbackError } from "../errors.js";
import { isService } from "../embedding/source.js";
import { isUrl } from "../loading/folder.js";
import { createGraderPool, MOST_THREADS } from "../node/pool.js";
import { type JudgeFlags, judgeOptions, reportingJudges } from "./judge.js";
import { type KeyFlags, namedKey } from "./key.js";
import { showDownloads } from "./progress.js";
import { note } from "./terminal.js";

export interface EmbedderFlags extends KeyFlags {
  embedder?: string;
  pooling?: Pooling;
  serviceModel?: string;
  quiet?: boolean;
}

export interface GraderFlags extends EmbedderFlags, JudgeFlags {
  grader?: string;
  weights?: string[];
  /** Set by `validate --fit`. */
  features?: boolean;
  endpoints?: string;
  threads?: number;
}

export interface OpenGrader {
  grader: Grader;
  threads: number;
  /** Whether grading may wait on a server. */
  remote: boolean;
}

export function embedderOptions(flags: EmbedderFlags): HalbenchOptions {
  const { embedder, pooling, serviceModel, quiet } = flags;
  const token = !embedder || isService(embedder) ? namedKey(flags) : undefined;
  return { embedder, pooling, serviceModel, token, onProgress: showDownloads(quiet), onWarning: note };
}

/** A grader's name, or an endpoint's URL. */
export function graderChoice({ grader, embedder, endpoints }: GraderFlags): string {
  const choice = grader ?? graderImpliedBy({ embedder, endpoints });
  if (isUrl(choice) || /^[\w-]+$/.test(choice)) return choice;
  // It is not quoted, since a mistyped URL can hold a token.
  throw new PushbackError(
    "invalid_input",
    "--grader takes a name, or a URL that starts with http:// or https://",
  );
}

/**
 * The grader that the flags ask for, on as many threads as `replies` can keep busy.
 * `Infinity` is for a server, whose main thread must stay free even where there is only one other.
 */
export async function openGrader(flags: GraderFlags, replies: number): Promise<OpenGrader> {
  const choice = graderChoice(flags);
  const judge = judgeOptions(flags, choice === "judge");
  const { grader, threads, remote } = await (isUrl(choice)
    ? openEndpoint(choice, flags, judge)
    : openLocal(choice as GraderName, flags, judge, replies));
  return { grader: reportingJudges(grader), threads, remote: remote || judge !== undefined };
}

async function openEndpoint(url: string, flags: GraderFlags, judge?: JudgeOptions): Promise<OpenGrader> {
  if (flags.embedder || flags.endpoints || flags.weights)
    throw new PushbackError(
      "invalid_input",
      "a grader at a URL takes no --embedder, --endpoints or --weights",
    );
  const { connectGrader } = await import("../client/index.js");
  const grader = await connectGrader(url, { token: process.env.PUSHBACK_TOKEN || undefined });
  return { grader: judge ? await withJudge(grader, judge, note) : grader, threads: 1, remote: true };
}

async function openLocal(
  name: GraderName,
  flags: GraderFlags,
  judge: JudgeOptions | undefined,
  replies: number,
): Promise<OpenGrader> {
  const { weights, features, endpoints } = flags;
  const options = { ...embedderOptions(flags), grader: name, weights, features, endpoints, judge };
  const { isRemote, mostThreads = MOST_THREADS, repliesPerThread = Infinity } = traitsOf(name);
  const remote = isRemote?.(options) ?? false;
  const most = flags.threads ?? Math.min(availableParallelism(), mostThreads);
  const threads = remote ? 1 : Math.min(most, Math.floor(replies / repliesPerThread) || 1);
  const pooled = threads > 1 || (replies === Infinity && !remote);
  return {
    grader: await (pooled ? createGraderPool({ ...options, threads }) : createGrader(options)),
    threads,
    remote,
  };
}
