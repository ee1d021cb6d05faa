// The one reader of users' files, in every runtime: tasks, logs, replies, scores and reference paragraphs.
import { located, PushbackError } from "../errors.js";
import { tidy } from "../importers/cells.js";
import type { ColumnMap } from "../importers/columns.js";
import { isRow, PlacedRow } from "../importers/row.js";
import { type Directory, isDataFile, isDirectory } from "./directory.js";
import { readJson } from "./json.js";
import type { Found, Source } from "./source.js";
import { decode } from "./text.js";

export interface ReadOptions {
  /** As `scoreRows` takes it. A table's header is found by these columns too. */
  map?: ColumnMap;
}

/** The rows of a `File`, each with its place, read afresh each time they are iterated. */
export const readFile = (file: Source, options: ReadOptions = {}): AsyncIterable<PlacedRow> => ({
  async *[Symbol.asyncIterator]() {
    let place: string | undefined;
    for await (const found of valuesIn(file, options)) {
      place = found.place;
      yield new PlacedRow(place, tidied(found));
    }
    if (place === undefined) throw new PushbackError("invalid_input", `${file.name} has no rows`);
  },
});

/** Where HalBench's repository and data set keep their items. */
const IN_FOLDER = ["corpus/items", "items", "items.jsonl", "items.parquet"];

/** The rows of a file, or of a folder's data files in the order of their names. */
export async function* rowsOf(found: Source | Directory, options: ReadOptions): AsyncGenerator<PlacedRow> {
  if (!isDirectory(found)) return yield* readFile(found, options);
  for (const path of IN_FOLDER) {
    const inner = await found.open(path);
    if (inner) return yield* rowsOf(inner, options);
  }
  const names = (await found.list()).filter(isDataFile).sort();
  if (names.length === 0) throw new PushbackError("invalid_input", `${found.name} has no rows`);
  for (const name of names) {
    const inner = await found.open(name);
    if (!inner) throw located(found.name, `${name} cannot be opened`);
    yield* rowsOf(inner, options);
  }
}

function tidied({ place, value }: Found): unknown {
  try {
    return isRow(value) ? tidy(value) : value;
  } catch (error) {
    throw located(place, error);
  }
}

async function* valuesIn(file: Source, { map = {} }: ReadOptions): AsyncGenerator<Found> {
  const { name } = file;
  const [, ending = "", gzipped] = /(?:\.(\w+?))??(\.gz)?$/.exec(name.toLowerCase()) ?? [];
  const text = (): AsyncGenerator<string> => decode(file, !!gzipped);
  try {
    if (/^(xlsx?|ods|numbers)$/.test(ending)) throw new Error("save the sheet as CSV UTF-8 first");
    if (ending === "parquet") yield* (await import("./parquet.js")).readParquet(file);
    else if (ending === "eval") yield* (await import("./inspect-archive.js")).readInspectArchive(file);
    else if (/^(csv|tsv|tab)$/.test(ending))
      yield* (await import("./csv.js")).readCsv(name, text, Object.values(map));
    else yield* readJson(name, text());
  } catch (error) {
    throw error instanceof PushbackError ? error : located(name, error);
  }
}
