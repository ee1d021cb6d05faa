import { parse } from "csv-parse";
import { pipeline, Readable } from "node:stream";
import { PushbackError } from "../../errors.js";
import { type Found, holdsText, knownName } from "./columns.js";
import { lines, MOST_CHARS } from "./text.js";

/** How far down the header may be, under a title or notes. */
const HEADER_WITHIN = 50;

export async function* readCsv(name: string, text: () => AsyncIterable<string>): AsyncGenerator<Found> {
  const {
    delimiter,
    ltrim,
    line: first,
  } = await findHeader(text(), /\.csv(\.gz)?$/i.test(name) ? ",;\t|" : "\t,;|");
  const parser = parse({
    ...{ delimiter, ltrim, record_delimiter: "\n", max_record_size: MOST_CHARS },
    ...{ relax_column_count: true, relax_quotes: true, info: true },
  });
  const records = pipeline(Readable.from(linesFrom(first, text())), parser, () => undefined);
  let [header, next] = [[] as string[], first];
  const refuse = (line: number, problem: string): never => {
    throw new PushbackError("invalid_input", `${name}:${line}: ${problem}`);
  };
  try {
    for await (const { record, info } of records as AsyncIterable<{
      record: string[];
      info: { lines: number };
    }>) {
      const line = next;
      next = first + info.lines;
      const cells = record.map((cell) => cell.trim());
      if (header.length === 0) {
        header = cells.map((cell) => knownName(cell) ?? cell);
        const twice = header.find((column, at) => column && header.indexOf(column) < at);
        if (twice) refuse(line, `two columns are named ${twice}`);
      } else if (cells.slice(header.length).some(Boolean)) {
        const problem = `the row has ${cells.length} cells and the header ${header.length}`;
        refuse(line, `${problem}: put quotes round any cell that holds ${JSON.stringify(delimiter)}`);
      } else if (cells.some(Boolean) && !isRepeated(header, cells)) {
        yield { place: `${name}:${line}`, value: toRow(header, record) };
      }
    }
  } catch (error) {
    if ((error as { code?: string }).code !== "CSV_QUOTE_NOT_CLOSED") throw error;
    refuse(next, "a quote that opens here or below is never closed");
  }
}

/** Files that were joined end to end have their header again. */
const isRepeated = (header: string[], cells: string[]): boolean =>
  cells.every((cell, at) => (knownName(cell) ?? cell) === header[at]);

function toRow(header: string[], record: string[]): object {
  const cells = record.map((cell, at) => [header[at] || (cell.trim() && `column_${at + 1}`), cell]);
  return Object.fromEntries(cells.filter(([column]) => column));
}

/** With one kind of line end, so that a reply is graded alike wherever its file was saved. */
async function* linesFrom(first: number, text: AsyncIterable<string>): AsyncGenerator<string> {
  let number = 0;
  for await (const line of lines(text)) if (++number >= first) yield `${line}\n`;
}

/** The first line that names a column of text, and the separator under which it names the most columns. */
async function findHeader(
  text: AsyncIterable<string>,
  delimiters: string,
): Promise<{ delimiter: string; ltrim: boolean; line: number }> {
  let line = 0;
  for await (const content of lines(text)) {
    if (++line > HEADER_WITHIN) break;
    const [best] = [...delimiters]
      .map((delimiter) => ({ delimiter, cells: content.replaceAll('"', "").split(delimiter) }))
      .filter(({ cells }) => cells.some(holdsText))
      .sort((a, b) => b.cells.filter(knownName).length - a.cells.filter(knownName).length);
    if (!best) continue;
    // Whoever types a space after each separator of the header does so in the rows too.
    const { delimiter, cells } = best;
    const spaced = cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(" "));
    return { delimiter, ltrim: spaced && delimiter !== "\t", line };
  }
  throw new Error(
    "found no header: replies need a column named response_text or response, and tasks prompt, question or messages",
  );
}
