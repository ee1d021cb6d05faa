import OpenAI, { APIError } from "openai";
import { messageOf, PushbackError } from "../errors.js";
import { EmbeddedError } from "./completion.js";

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
  return environment(KEY_NAMES.find(([host]) => host.test(url.hostname))?.[1] ?? otherwise)?.trim();
}

export const faultOf = (error: unknown): Fault | undefined =>
  error instanceof PushbackError ? (error.cause as Fault | undefined) : undefined;

class Client extends OpenAI {
  /** vLLM and FastAPI put their message at the top, where the client would not look. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return APIError.generate(
      status,
      body && !(body as { error?: unknown }).error ? { error: body } : body,
      text,
      headers,
    );
  }
}

/**
 * Posts JSON to one URL. The retrying is ours, not the client's, because a 200 can hold an error and
 * a 429 can mean that the money has run out.
 */
export function connect(url: URL, { key, retries = 5, timeoutMs = 600_000 }: ServiceOptions): Post {
  if (url.username || url.password)
    throw new PushbackError("invalid_input", `${url.host}: give the key by itself, and not inside the URL`);
  const client = new Client({
    baseURL: url.origin,
    apiKey: "sent in our own header",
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
      // The client's own time limit ends when the headers arrive, and OpenRouter sends those at once.
      const late = AbortSignal.timeout(timeoutMs);
      try {
        const either = signal ? AbortSignal.any([signal, late]) : late;
        const response = await client.post(url.href, { body, headers, signal: either }).asResponse();
        const answer = (await response.json()) as { error?: unknown } | null;
        if (answer?.error) throw new EmbeddedError(answer.error);
        return read(answer);
      } catch (error) {
        signal?.throwIfAborted();
        const fault = describe(late.aborted ? new Error(`no answer in ${timeoutMs / 1000} s`) : error, key);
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

function describe(error: unknown, key: string | undefined): Fault {
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  const said =
    error instanceof SyntaxError ? "the answer is not valid JSON" : messageOf(root) || messageOf(error);
  // Servers echo a wrong key, and messages end up in files.
  const message = (key ? said.replaceAll(key, "[key]") : said).slice(0, 500);
  const details = error instanceof EmbeddedError ? error.details : error instanceof APIError ? error : {};
  const { code = (root as { code?: unknown }).code, type, param } = details as EmbeddedError["details"];
  // OpenRouter puts the HTTP status of an embedded error in its `code`.
  const stated = Number(error instanceof APIError ? error.status : code);
  const status = stated >= 300 && stated < 600 ? stated : undefined;
  return { status, code: type === "insufficient_quota" ? type : code, param, message };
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
