import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";

/** The most characters in a JSON document, a line or a CSV record. Each is held whole. */
export const MOST_CHARS = 256 * 2 ** 20;

export async function* decode(bytes: Readable, gzipped: boolean): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const chunk of gzipped ? pipeline(bytes, createGunzip(), () => undefined) : bytes) {
      yield decoder.decode(chunk as Uint8Array, { stream: true });
    }
    yield decoder.decode();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new Error("the file is not UTF-8 text: save it as UTF-8", { cause: error });
  }
}

/** Not readline's, which has no limit and, in some versions, also splits at a U+2028 inside a JSON string. */
export async function* lines(text: AsyncIterable<string>): AsyncGenerator<string> {
  let [rest, afterReturn] = ["", false];
  for await (const chunk of text) {
    const parts = (afterReturn ? chunk.replace(/^\n/, "") : chunk).split(/\r\n?|\n/);
    afterReturn = chunk.endsWith("\r");
    parts[0] = rest + parts[0];
    rest = parts.pop()!;
    if (rest.length > MOST_CHARS) throw new Error(`a line has over ${MOST_CHARS} characters`);
    yield* parts;
  }
  yield rest;
}
