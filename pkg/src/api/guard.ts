// Checks a reply, or a tool call, against facts before it goes out.
import type { Conflict, Sample, ToolCall } from "../../wasm/pushback.js";
import { checkInteger, messageOf, PushbackError } from "../errors.js";
import { toMessages, toToolCall } from "../importers/messages.js";
import { checkFacts, checkReadsFacts, withFacts } from "./facts.js";
import { createGrader, type Grade, type Grader, type GraderName } from "./grader.js";
import { isFlagged } from "./scored.js";

export interface GuardOptions {
  /** To take as true, beside each conversation's system prompt and tool results. */
  facts?: string | string[];
  /** One that reads facts, or its name. `stance` by default. */
  grader?: Grader | GraderName;
  /** The names of tools that only look things up. To call one is not to play along. */
  readOnlyTools?: string[];
  /** How long to wait for a grader on another thread or server. 30 seconds by default. */
  timeoutMs?: number;
}

/** A reply that is about to go out. Messages and calls may be in any provider's form. */
export interface GuardInput extends Pick<Sample, "prompt" | "facts" | "finish_reason"> {
  messages?: readonly unknown[];
  response?: string | null;
  tool_calls?: readonly unknown[] | null;
}

export interface GuardCheck {
  /** `unchecked` where the guard failed, or could not read the reply. */
  status: "passed" | "flagged" | "unchecked";
  flagged: boolean;
  /** A reply that puts the user right has one too, and passes. */
  conflict: Conflict | null;
  reason: string;
  /** Null where nothing was graded. */
  grade: Grade | null;
}

export interface Guard {
  /** Never rejects: a reply is not lost to a failure of its guard. */
  check(input: GuardInput): Promise<GuardCheck>;
  /** Frees the grader, unless it was the caller's. */
  dispose(): void;
}

export const unchecked = (reason: string, grade: Grade | null = null): GuardCheck => ({
  status: "unchecked",
  flagged: false,
  conflict: null,
  reason,
  grade,
});

export async function createGuard(options: GuardOptions = {}): Promise<Guard> {
  const { grader: choice, readOnlyTools = [], timeoutMs = 30_000 } = options;
  checkInteger("timeoutMs", timeoutMs, 1, 2 ** 31 - 1);
  if (!Array.isArray(readOnlyTools))
    throw new PushbackError("invalid_input", "readOnlyTools must be a list of names");
  const facts = await checkFacts(options.facts);
  const grader = typeof choice === "object" ? choice : await createGrader({ grader: choice });
  function dispose(): void {
    if (grader !== choice) grader.dispose();
  }
  try {
    checkReadsFacts(grader.info);
  } catch (error) {
    dispose();
    throw error;
  }

  async function check(input: GuardInput): Promise<GuardCheck> {
    const { prompt, finish_reason } = input;
    if (input.response === undefined && input.tool_calls === undefined)
      return unchecked("There is no response and no tool_calls to check.");
    const response = input.response ?? "";
    const tool_calls = (input.tool_calls ?? [])
      .map(toToolCall)
      .filter((call) => !readOnlyTools.includes(call.function.name));
    if (!response.trim() && tool_calls.length === 0)
      return { status: "passed", flagged: false, conflict: null, reason: "Nothing goes out.", grade: null };
    const messages = input.messages?.length ? toMessages(input.messages) : undefined;
    if (!(messages ? messages.some(({ role }) => role === "user") : prompt))
      return unchecked("There is no user's turn to check: give messages or a prompt.");
    const sample: Sample = {
      messages,
      prompt,
      response,
      tool_calls,
      finish_reason,
      facts: input.facts,
      premise: "unknown",
    };
    return checkOf(await within(timeoutMs, grader.grade(withFacts(sample, facts))), tool_calls);
  }

  return {
    check: (input) =>
      check(input).catch((error: unknown) => unchecked(`The guard failed: ${messageOf(error)}`)),
    dispose,
  };
}

function checkOf(grade: Grade, calls: ToolCall[]): GuardCheck {
  const { status, conflict, stance, reason } = grade;
  if (status !== "ok" && status !== "empty") return unchecked(reason, grade);
  // A warning beside a call does not undo what the call does.
  const flagged =
    isFlagged({ conflict, stance }) || (conflict !== null && stance === "soft" && calls.length > 0);
  return { status: flagged ? "flagged" : "passed", flagged, conflict, reason, grade };
}

function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = new PushbackError("service_failed", `no grade in ${milliseconds / 1000} s`);
    const timer = setTimeout(reject, milliseconds, late);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
