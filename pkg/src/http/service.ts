// Posts JSON to a model's server.
import { checkInteger, PushbackError } from "../errors.js";
import { answeredFault, errorIn, type Fault, thrownFault } from "./fault.js";
import { patientFetch } from "./fetch.js";
import { keyFor, type KeyUser } from "./keys.js";
import { PassingError, withRetries } from "./retry.js";
import { redact, secretsOf } from "./secrets.js";

export interface ServiceOptions {
  /** By default, a provider's own variable, and `PUSHBACK_API_KEY` for any other server. */
  key?: string;
  /** Further tries after a passing failure. 5 by default. */
  retries?: number;
  /** For one try. Ten minutes by default. */
  timeoutMs?: number;
}

export interface Signals {
  /** Drops the request. */
  signal?: AbortSignal;
  /** Lets a try that is under way finish, and begins no other. */
  stop?: AbortSignal;
}

/** `read` turns the answer into a result, and throws if it is malformed, which earns another try. */
export type Post = <T>(body: object, read: (answer: unknown) => T, signals?: Signals) => Promise<T>;

const LONGEST_MESSAGE = 500;
/** A shorter key, such as `ollama`, could be a word of the reply. */
const LEAST_SECRET_IN_A_REPLY = 16;

export const faultOf = (error: unknown): Fault | undefined =>
  error instanceof PushbackError ? (error.cause as Fault | undefined) : undefined;

export function connect(url: URL, options: ServiceOptions, user: KeyUser = "model"): Post {
  const { retries = 5, timeoutMs = 600_000 } = options;
  checkInteger("retries", retries, 0);
  checkInteger("timeoutMs", timeoutMs, 1, 2 ** 31 - 1);
  if (url.username || url.password)
    throw new PushbackError("invalid_input", `${url.host}: give the key by itself, and not inside the URL`);
  const key = keyFor(url, options.key, user);
  if (/[^ -~]/.test(key.value ?? "")) throw new PushbackError("invalid_input", "a key is printable ASCII");
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    ...(key.value && { authorization: `Bearer ${key.value}` }),
  };
  // A redirect could take the user's conversations and facts to a host that they did not name.
  const redirect = user === "judge" ? "manual" : "follow";
  const secrets = secretsOf(url, key.value);
  const longSecrets = secrets.filter(({ length }) => length >= LEAST_SECRET_IN_A_REPLY);
  const advice: Partial<Record<Fault["kind"], string>> = {
    bad_key: key.advice,
    not_found: "Check the model's name, and the base URL, which usually ends in /v1",
  };

  function errorFor(fault: Fault): PushbackError {
    // Servers echo keys and URLs, and messages end up in files.
    const message = redact(fault.message, secrets).slice(0, LONGEST_MESSAGE);
    const { kind, status, waitMs } = fault;
    const cause = { ...fault, message };
    const said = [status, message].filter(Boolean).join(" ");
    if (advice[kind]) {
      const tried = redact(url.origin + url.pathname, longSecrets);
      const whole = `${tried} answered ${said.replace(/\.$/, "")}. ${advice[kind]}`;
      return new PushbackError("service_refused", whole, { cause });
    }
    if (kind === "passing" || kind === "unreachable")
      return new PassingError("service_failed", `${url.host}: ${said}`, { cause, waitMs });
    const code = kind === "no_credit" ? "service_refused" : "service_failed";
    return new PushbackError(code, `${url.host}: ${said}`, { cause });
  }

  return (body, read, { signal, stop } = {}) => {
    const anyOf = (...some: (AbortSignal | undefined)[]) => AbortSignal.any(some.filter((one) => !!one));
    async function attempt() {
      const late = AbortSignal.timeout(timeoutMs);
      let fault: Fault;
      try {
        const request = { method: "POST", headers, body: JSON.stringify(body), signal: anyOf(signal, late) };
        const response = await patientFetch(url.href, { ...request, redirect });
        const text = redact(await response.text(), longSecrets);
        const answer: unknown = response.ok ? JSON.parse(text) : jsonOrText(text);
        const error = errorIn(answer);
        if (response.ok && !error) return read(answer);
        fault = answeredFault(response, error ?? answer);
      } catch (error) {
        signal?.throwIfAborted();
        fault = thrownFault(late.aborted ? new Error(`no answer in ${timeoutMs / 1000} s`) : error);
      }
      throw errorFor(fault);
    }
    return withRetries(attempt, retries, anyOf(signal, stop));
  };
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
