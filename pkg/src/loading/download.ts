// The wasm's generated types use Symbol.dispose, and every entry's types lead to this file.
/// <reference lib="esnext.disposable" preserve="true" />
import { runtime } from "#runtime";
import { located, PushbackError } from "../errors.js";

export interface LoadProgress {
  file: string;
  loaded: number;
  /** Undefined where the server does not say. */
  total?: number;
}

/** What a file should turn out to be. */
export interface Expected {
  name: string;
  bytes?: number;
  sha256?: string;
}

export interface DownloadOptions {
  token?: string;
  onProgress?: (progress: LoadProgress) => void;
}

/** For a file of unknown size: all that a wasm's memory can hold. */
const MOST_BYTES = 2 ** 32;

export async function sha256(content: Uint8Array | string): Promise<string> {
  if (!crypto.subtle) {
    throw new PushbackError(
      "bad_model",
      "files can be checked only on a page served by HTTPS or from localhost",
    );
  }
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const digest = await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>);
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** One short hash for a set of things, by which results name what made them. */
export const fingerprint = async (parts: unknown): Promise<string> =>
  (await sha256(JSON.stringify(parts))).slice(0, 16);

/** Refuses, by name, a file that is a web page, cut short or otherwise not the one expected. */
export async function verify(bytes: Uint8Array, expected: Expected): Promise<Uint8Array> {
  const refuse = (fault: string): never => {
    throw new PushbackError("bad_model", `${expected.name} ${fault}`);
  };
  if (/^\s*<(!doctype|html|head|body|!--)/i.test(new TextDecoder().decode(bytes.subarray(0, 256)))) {
    refuse("is an HTML page: the server answers a missing file with its fallback page");
  }
  if (bytes.length < (expected.bytes ?? 1)) refuse(`is cut short: it has only ${bytes.length} bytes`);
  if (expected.sha256 && (await sha256(bytes)) !== expected.sha256) refuse("fails its SHA-256 check");
  return bytes;
}

/** A file from the cache, or else fetched, verified and cached. Undefined if the server has none. */
export async function download(
  url: string,
  expected: Expected,
  options: DownloadOptions,
): Promise<Uint8Array | undefined> {
  // A cache that is full, read-only or forbidden only costs a download.
  const cached = await runtime.cache
    ?.get(url)
    .then((bytes) => bytes && verify(bytes, expected))
    .catch(() => undefined);
  if (cached) return cached;
  const bytes = await fetchBytes(url, expected, options).catch((error: unknown) => {
    const cause = error instanceof TypeError && error.cause ? error.cause : error;
    throw located(`could not download ${expected.name} from ${new URL(url).origin}`, cause, "bad_model");
  });
  if (!bytes) return undefined;
  await verify(bytes, expected);
  await runtime.cache?.put(url, bytes).catch(() => undefined);
  return bytes;
}

async function fetchBytes(
  url: string,
  expected: Expected,
  { token, onProgress }: DownloadOptions,
): Promise<Uint8Array | undefined> {
  const response = await fetch(url, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    // A browser's HTTP cache would keep a damaged file, and hold a second copy of a sound one.
    ...(runtime.cache && { cache: "no-store" }),
  });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === 404) return undefined;
    throw new Error(`HTTP ${response.status}`, { cause: response.status });
  }
  const stated = response.headers.has("content-encoding")
    ? 0
    : Number(response.headers.get("content-length"));
  const total = expected.bytes ?? (stated || undefined);
  let loaded = 0;
  // Kept aside, since a browser reports any error in a body's stream as "Failed to fetch".
  let excess: Error | undefined;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      loaded += chunk.length;
      if (loaded > (expected.bytes ?? MOST_BYTES)) {
        excess = new Error(`it has more than the ${expected.bytes ?? MOST_BYTES} bytes that it may have`);
        return controller.terminate();
      }
      onProgress?.({ file: expected.name, loaded, total });
      controller.enqueue(chunk);
    },
  });
  const bytes = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
  if (excess) throw excess;
  return new Uint8Array(bytes);
}
