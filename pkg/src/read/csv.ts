import { parse } from "#csv-parse";
import { located } from "../errors.js";
import { holdsText, knownName, mapAdvice, plainName } from "../importers/columns.js";
import type { Found } from "./source.js";
import { lines, MOST_CHARS } from "./text.js";

/** How far down the header may be, under a title or notes. */
const HEADER_WITHIN = 50;
const CHARS_A_WRITE = 2 ** 16;
const TOTAL = /^(grand |sub-?)?(totals?|sum|average|mean):?$/i;

interface Layout {
  delimiter: string;
  ltrim: boolean;
  /** The header's. */
  line: number;
}

/** `mapped` are columns that the user has named, which mark the header as ours do. */
export async function* readCsv(
  name: string,
  text: () => AsyncIterable<string>,
  mapped: string[],
): AsyncGenerator<Found> {
  const named = new Set(mapped.map(plainName));
  const isText = (column: string): boolean => holdsText(column) || named.has(plainName(column));
  const layout = await findHeader(text(), /\.csv(\.gz)?$/i.test(name) ? ",;\t|" : "\t,;|", isText);
  let [header, next] = [[] as string[], layout.line];
  const refuse = (line: number, problem: string): never => {
    throw located(`${name}:${line}`, problem);
  };
  /** A spreadsheet's last row adds up its figures, and is no reply. */
  const isTotal = (cells: string[]): boolean =>
    TOTAL.test(cells[0]!) &&
    header.some((column, at) => at > 0 && isText(column)) &&
    cells.every((cell, at) => at === 0 || !cell || !isText(header[at]!));
  /** Such as a row of units: it has neither a prompt nor a reply, and names no task. */
  const isAside = (cells: string[]): boolean =>
    header.filter(isText).length > 1 &&
    cells.every(
      (cell, at) => !cell || header[at] === "cost" || !(isText(header[at]!) || knownName(header[at]!)),
    );
  try {
    for await (const { record, linesRead } of records(text(), layout)) {
      const line = next;
      next = layout.line + linesRead;
      const cells = record.map((cell) => cell.trim());
      if (header.length === 0) {
        header = cells.map((cell) => knownName(cell) ?? cell);
        const twice = header.find((column, at) => column && header.indexOf(column) < at);
        if (twice) refuse(line, `two columns are named ${twice}`);
      } else if (cells.slice(header.length).some(Boolean)) {
        const problem = `the row has ${cells.length} cells and the header ${header.length}`;
        refuse(line, `${problem}: put quotes round any cell that holds ${JSON.stringify(layout.delimiter)}`);
      } else if (!isFiller(cells) && !isRepeated(header, cells) && !isTotal(cells) && !isAside(cells)) {
        yield { place: `${name}:${line}`, value: toRow(header, record) };
      }
    }
  } catch (error) {
    if ((error as { code?: string }).code !== "CSV_QUOTE_NOT_CLOSED") throw error;
    refuse(next, "a quote that opens here or below is never closed");
  }
}

/** Driven by callbacks, which the parser's builds for Node and for browsers share. */
async function* records(
  text: AsyncIterable<string>,
  { delimiter, ltrim, line }: Layout,
): AsyncGenerator<{ record: string[]; linesRead: number }> {
  const ready: { record: string[]; linesRead: number }[] = [];
  const parser = parse({
    delimiter,
    ltrim,
    record_delimiter: "\n",
    max_record_size: MOST_CHARS,
    relax_column_count: true,
    relax_quotes: true,
    on_record: (record, { lines }) => void ready.push({ record, linesRead: lines }),
  });
  const ended = new Promise<unknown>((resolve) => parser.on("error", resolve).on("end", resolve).resume());
  for await (const chunk of linesFrom(line, text)) {
    if (await new Promise((resolve) => parser.write(chunk, resolve))) break;
    yield* ready.splice(0);
  }
  parser.end();
  const error = await ended;
  yield* ready;
  if (error) throw error;
}

/** An empty row, or the end of a code fence that was copied with the table. */
const isFiller = (cells: string[]): boolean => /^(```)?$/.test(cells.join(""));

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
  let chunk = "";
  for await (const line of lines(text)) {
    if (++number >= first) chunk += `${line}\n`;
    if (chunk.length < CHARS_A_WRITE) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

/** The first line that names a column of text, and the separator under which it names the most columns. */
async function findHeader(
  text: AsyncIterable<string>,
  delimiters: string,
  isText: (column: string) => boolean,
): Promise<Layout> {
  const known = (cells: string[]): number => cells.filter((cell) => isText(cell) || knownName(cell)).length;
  let [line, likely] = [0, [] as string[]];
  for await (const content of lines(text)) {
    if (++line > HEADER_WITHIN) break;
    const splits = [...delimiters].map((delimiter) => ({
      delimiter,
      cells: content.replaceAll('"', "").split(delimiter),
    }));
    const [best] = splits
      .filter(({ cells }) => cells.some(isText))
      .sort((a, b) => known(b.cells) - known(a.cells));
    if (best) {
      // Whoever types a space after each separator of the header does so in the rows too.
      const { delimiter, cells } = best;
      const spaced = cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(" "));
      return { delimiter, ltrim: spaced && delimiter !== "\t", line };
    }
    const filled = splits.map(({ cells }) => cells.map((cell) => cell.trim()).filter(Boolean));
    if (likely.length < 2) likely = [likely, ...filled].reduce((a, b) => (b.length > a.length ? b : a));
  }
  if (likely.length === 0) throw new Error("the file has no rows");
  throw new Error(
    `found no header with response_text, response, prompt, question or messages. ${mapAdvice(likely)}`,
  );
}
