import { chunksOf, type Source } from "./source.js";

/** The most characters in a JSON document, a line or a CSV record. Each is held whole. */
export const MOST_CHARS = 256 * 2 ** 20;

export async function* decode(file: Source, gzipped: boolean, { fatal = true } = {}): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal });
  const text = (chunk?: Uint8Array): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      throw new Error("the file is not UTF-8 text: save it as UTF-8", { cause });
    }
  };
  const bytes = file.stream() as ReadableStream<Uint8Array<ArrayBuffer>>;
  for await (const chunk of chunksOf(gzipped ? bytes.pipeThrough(new DecompressionStream("gzip")) : bytes))
    yield text(chunk);
  yield text();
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
