// What a failed request means, across the ways in which servers say it.
import { messageOf } from "../errors.js";
import { askedWait } from "./retry.js";

export type FaultKind =
  /** Another try may work. */
  | "passing"
  /** Nothing answers at that address. Another try may work. */
  | "unreachable"
  /** These three would befall every other request too. */
  | "bad_key"
  | "no_credit"
  | "not_found"
  /** A content filter turned the prompt down. */
  | "moderated"
  /** The server will not take this request. */
  | "rejected";

export interface Fault {
  kind: FaultKind;
  message: string;
  status?: number;
  code?: string;
  /** The parameter that the server blames. */
  param?: string;
  waitMs?: number;
}

interface Details {
  message?: unknown;
  detail?: unknown;
  code?: unknown;
  type?: unknown;
  param?: unknown;
  /** OpenRouter's. */
  metadata?: { reason?: unknown; limit_source?: unknown; reasons?: unknown; headers?: object; raw?: unknown };
}

const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"];

/** The error inside an answer, whatever its status. Gemini puts the whole answer in a list. */
export function errorIn(answer: unknown): unknown {
  const body = (Array.isArray(answer) ? answer[0] : answer) as {
    error?: unknown;
    choices?: { error?: unknown }[];
  } | null;
  return body?.error || body?.choices?.[0]?.error;
}

/** `error` is what `errorIn` found, or else the whole body. */
export function answeredFault(response: Pick<Response, "ok" | "status" | "headers">, error: unknown): Fault {
  const details: Details = typeof error === "object" && error ? error : { message: error };
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
  const said = text(details.message) ?? text(details.detail) ?? JSON.stringify(error);
  // OpenRouter's own message can be just "Provider returned error".
  const message = [said, text(details.metadata?.raw)].filter(Boolean).join(": ");
  // In a 200, OpenRouter gives the real status as the error's code.
  const embedded = Number(details.code);
  const status = response.ok ? (embedded >= 400 && embedded < 600 ? embedded : undefined) : response.status;
  const relayed = Object.entries(details.metadata?.headers ?? {}).filter(
    ([name, value]) => /^(x-ratelimit-reset|retry-after)$/i.test(name) && Number.isFinite(Number(value)),
  );
  return {
    kind: kindOf(status ?? 500, details, message),
    message,
    status,
    code: text(details.code),
    param: text(details.param),
    waitMs: askedWait(status ?? 500, response.headers) || askedWait(status ?? 500, new Headers(relayed)),
  };
}

function kindOf(status: number, { code, type, metadata }: Details, message: string): FaultKind {
  const { reason, limit_source, reasons } = metadata ?? {};
  if (reason === "in_flight_budget_exhausted" || limit_source === "openrouter_in_flight_budget")
    return "passing";
  if (status === 402 || [code, type].includes("insufficient_quota")) return "no_credit";
  if (limit_source === "openrouter_key_limit" || (status === 403 && /key limit exceeded/i.test(message)))
    return "no_credit";
  if ([code, type].some((name) => name === "content_filter" || name === "content_policy_violation"))
    return "moderated";
  if (status === 403 && Array.isArray(reasons)) return "moderated";
  if (status === 401) return "bad_key";
  // Gemini's answer to a bad key has no code of its own.
  if (status === 400 && /api key (not valid|expired)|(valid|incorrect) api key/i.test(message))
    return "bad_key";
  // A redirect is seen here only where it is not followed.
  if (status === 404 || (status >= 300 && status < 400)) return "not_found";
  return [408, 409, 429].includes(status) || status >= 500 ? "passing" : "rejected";
}

/** For a request that got no answer, or one that could not be read. */
export function thrownFault(error: unknown): Fault {
  if (error instanceof SyntaxError) return { kind: "passing", message: "the answer is not valid JSON" };
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  const code = String((root as { code?: unknown } | null)?.code);
  const message = messageOf(root) || messageOf(error);
  // A browser gives no cause, whether the server is down or forbids the page.
  if (error instanceof TypeError && globalThis.location?.origin && root === error) {
    const advice = `Check the URL, and that the server allows requests from ${location.origin} (CORS)`;
    return { kind: "passing", message: `${message}. ${advice}` };
  }
  return { kind: UNREACHABLE.includes(code) ? "unreachable" : "passing", message };
}
