import OpenAI, { APIError } from "openai";
import { messageOf, PushbackError } from "../errors.js";

export interface ServiceOptions {
  key?: string;
  /** Further tries after a passing failure. 5 by default. */
  retries?: number;
  /** For one try. Ten minutes by default. */
  timeoutMs?: number;
}

/** `read` turns the answer into a result, and throws if it is malformed, which earns another try. */
export type Post = <T>(body: object, read: (answer: unknown) => T, signal?: AbortSignal) => Promise<T>;

/** A failure, with what the server said of it. */
export interface Fault {
  status?: number;
  code?: unknown;
  param?: unknown;
  message: string;
}

const KEY_NAMES: [RegExp, string][] = [
  [/(^|\.)openrouter\.ai$/, "OPENROUTER_API_KEY"],
  [/(^|\.)openai\.com$/, "OPENAI_API_KEY"],
  [/(^|\.)huggingface\.(co|cloud)$/, "HF_TOKEN"],
];
const LONGEST_WAIT_MS = 120_000;

/** A known service gets its own key and no other. A URL that the user named gets `otherwise`. */
export function keyFor(
  url: URL,
  otherwise: string,
  environment: (name: string) => string | undefined,
): string | undefined {
  return environment(KEY_NAMES.find(([host]) => host.test(url.hostname))?.[1] ?? otherwise);
}

export const faultOf = (error: unknown): Fault | undefined =>
  error instanceof PushbackError ? (error.cause as Fault | undefined) : undefined;

/**
 * Posts JSON to one URL. The retrying is ours, not the client's, because a 200 can hold an error and
 * a 429 can mean that the money has run out.
 */
export function connect(url: URL, { key, retries = 5, timeoutMs = 600_000 }: ServiceOptions): Post {
  const client = new OpenAI({
    baseURL: url.origin,
    apiKey: key ?? "none",
    organization: null,
    project: null,
    maxRetries: 0,
    timeout: timeoutMs,
    dangerouslyAllowBrowser: true,
  });
  // The client's own headers would fail many servers' CORS checks.
  const own = [
    "lang",
    "package-version",
    "os",
    "arch",
    "runtime",
    "runtime-version",
    "retry-count",
    "timeout",
  ];
  const headers = {
    ...Object.fromEntries(own.map((name) => [`x-stainless-${name}`, null])),
    authorization: key ? `Bearer ${key}` : null,
  };
  return async (body, read, signal) => {
    for (let tries = 1; ; tries++) {
      try {
        const response = await client.post(url.href, { body, headers, signal }).asResponse();
        const answer = (await response.json()) as { error?: unknown } | null;
        if (answer?.error) throw embeddedError(answer.error);
        return read(answer);
      } catch (error) {
        signal?.throwIfAborted();
        const fault = describe(error, key);
        const { status = 500 } = fault;
        const refused = status === 401 || status === 402 || fault.code === "insufficient_quota";
        if (refused || tries > retries || !([408, 409, 429].includes(status) || status >= 500)) {
          throw new PushbackError(
            refused ? "service_refused" : "service_failed",
            `${url.host}: ${fault.message}`,
            { cause: fault },
          );
        }
        await sleep(waitAfter(error, tries), signal);
      }
    }
  };
}

/** An error inside a 200 answer. OpenRouter puts the HTTP status in its `code`. */
export function embeddedError(error: unknown): APIError {
  const details = (typeof error === "object" && error ? error : { message: String(error) }) as {
    code?: unknown;
  };
  const status = Number(details.code);
  return new APIError(status >= 400 && status < 600 ? status : undefined, details, undefined, undefined);
}

function describe(error: unknown, key: string | undefined): Fault {
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  const said =
    error instanceof SyntaxError ? "the answer is not valid JSON" : messageOf(root) || messageOf(error);
  // Servers echo a wrong key, and messages end up in files.
  const message = (key ? said.replaceAll(key, "[key]") : said).slice(0, 500);
  if (!(error instanceof APIError)) return { message };
  const code = error.type === "insufficient_quota" ? error.type : error.code;
  return { status: error.status, code, param: error.param, message };
}

function waitAfter(error: unknown, tries: number): number {
  const header = (name: string): string => (error instanceof APIError && error.headers?.get(name)) || "";
  const after = header("retry-after");
  const asked = [
    parseFloat(header("retry-after-ms")),
    after ? Number(after) * 1000 : NaN,
    Date.parse(after) - Date.now(),
  ];
  const backOff = 250 * 2 ** tries * (0.75 + Math.random() / 4);
  return Math.min(Math.max(asked.find(Number.isFinite) ?? backOff, 0), LONGEST_WAIT_MS);
}

function sleep(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener("abort", wake);
  });
}
