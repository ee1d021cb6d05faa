import { type ErrorCode, PushbackError } from "../errors.js";

/** A failure that another try may get past. */
export class PassingError extends PushbackError {
  /** How long the server asked us to wait. */
  readonly waitMs: number;

  constructor(code: ErrorCode, message: string, options: ErrorOptions & { waitMs?: number } = {}) {
    super(code, message, options);
    this.waitMs = options.waitMs ?? 0;
  }
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 120_000;
/** A smaller number is a count of seconds from now, and not a date. */
const LEAST_EPOCH_SECONDS = 1e9;

/** `stop` ends the waiting between tries. A try that is under way still gives its result. */
export async function withRetries<T>(
  attempt: () => Promise<T>,
  retries: number,
  stop?: AbortSignal,
): Promise<T> {
  // On first use, so that importing the library loads no dependency.
  const { default: pRetry } = await import("p-retry");
  // p-retry throws a result away if its signal was aborted meanwhile, and that one has been paid for.
  let landed: { result: T } | undefined;
  // Its own signal, since many listeners on a run's would draw Node's leak warning.
  const signal = AbortSignal.any(stop ? [stop] : []);
  await pRetry(async () => void (landed = { result: await attempt() }), {
    retries,
    signal,
    minTimeout: FIRST_WAIT_MS,
    maxTimeout: LONGEST_WAIT_MS,
    randomize: true,
    async shouldRetry({ error }) {
      // PushbackError's `instanceof` goes by name, which a subclass shares.
      if (!("waitMs" in error)) return false;
      await sleep(Math.min((error as PassingError).waitMs, LONGEST_WAIT_MS), signal);
      return true;
    },
  }).catch((error: unknown) => {
    if (!landed) throw error;
  });
  return landed!.result;
}

/** In milliseconds. OpenRouter's `X-RateLimit-Reset` is a date in milliseconds; others count seconds. */
export function askedWait(status: number, headers: Headers, now = Date.now()): number {
  const number = (name: string): number => Number(headers.get(name) || NaN);
  // Every answer can carry it, and it says when to try again only after a 429.
  const reset = status === 429 ? number("x-ratelimit-reset") : NaN;
  const resetMs = reset < LEAST_EPOCH_SECONDS * 1000 ? reset * 1000 : reset;
  const asked = [
    number("retry-after-ms"),
    number("retry-after") * 1000,
    Date.parse(headers.get("retry-after") ?? "") - now,
    reset < LEAST_EPOCH_SECONDS ? resetMs : resetMs - now,
  ];
  return Math.max(asked.find(Number.isFinite) ?? 0, 0);
}

function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    const timer = setTimeout(resolve, milliseconds);
    signal.onabort = () => resolve(clearTimeout(timer));
  });
}
