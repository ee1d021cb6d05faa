// The one reader of users' files: tasks, replies, scores and reference paragraphs.
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { located, PushbackError } from "../../errors.js";
import { openHub } from "../../loading/folder.js";
import { fromBatchOutput } from "./batch.js";
import { type Found, type PlacedRow, type Row, withKnownNames } from "./columns.js";
import { readJson } from "./json.js";
import { decode } from "./text.js";

export type { PlacedRow, Row };

const DATA_FILE = /^[^._].*\.(jsonl|ndjson|json|csv|tsv|parquet)(\.gz)?$/i;
/** Where HalBench's repository and data set keep their items. */
const IN_FOLDER = ["corpus/items", "items", "items.jsonl", "items.parquet"];
const ON_HUB = [
  ...["items.parquet", "items.jsonl", "tasks.jsonl"],
  ...["test", "train"].flatMap((split) => [`data/${split}-00000-of-00001.parquet`, `${split}.jsonl`]),
];

/** The rows of a file, a folder of files or `hf:OWNER/NAME[/FILE]`. `name` is what errors call a file. */
export async function* readRows(source: string, name = source): AsyncGenerator<PlacedRow> {
  let count = 0;
  for await (const { place, value } of source.startsWith("hf:") ? readHub(source) : readPath(source, name)) {
    if (typeof value !== "object" || value === null || Array.isArray(value))
      throw new PushbackError("invalid_input", `${place}: a row must be an object with named fields`);
    count++;
    yield { place, row: fromBatchOutput(withKnownNames(value as Row)) };
  }
  if (count === 0) throw new PushbackError("invalid_input", `${name} has no rows`);
}

async function* readPath(path: string, name: string): AsyncGenerator<Found> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw located(name, error.code === "ENOENT" ? "no such file or folder" : error);
  });
  if (!found.isDirectory()) return yield* readFile(name, path);
  for (const inner of IN_FOLDER.map((part) => join(path, part))) {
    if (await stat(inner).catch(() => undefined)) return yield* readPath(inner, inner);
  }
  const names = (await readdir(path)).filter((file) => DATA_FILE.test(file)).sort();
  for (const file of names) yield* readFile(join(path, file), join(path, file));
}

async function* readHub(source: string): AsyncGenerator<Found> {
  const { folder, path } = openHub(source, "dataset");
  const names = path ? [path] : ON_HUB;
  for (const name of names) {
    const bytes = await folder.read({ name });
    if (!bytes) continue;
    try {
      return yield* readFile(path ? source : `${source}/${name}`, bytes);
    } catch (error) {
      await folder.forget();
      throw error;
    }
  }
  const advice = path ? "" : `: name the file, as in ${source}/data/tasks.jsonl`;
  throw new PushbackError("invalid_input", `${source} has no ${names.join(" or ")}${advice}`);
}

/** `content` is a path, or the file's bytes. The ending of `name` gives the format. */
async function* readFile(name: string, content: string | Uint8Array): AsyncGenerator<Found> {
  const [, ending = "", gzipped] = /(?:\.(\w+?))??(\.gz)?$/.exec(name.toLowerCase()) ?? [];
  const text = (): AsyncGenerator<string> =>
    decode(typeof content === "string" ? createReadStream(content) : Readable.from([content]), !!gzipped);
  try {
    if (/^(xlsx?|ods|numbers)$/.test(ending)) throw new Error("save the sheet as CSV UTF-8 first");
    if (ending === "parquet") yield* (await import("./parquet.js")).readParquet(name, content);
    else if (/^(csv|tsv|tab)$/.test(ending)) yield* (await import("./csv.js")).readCsv(name, text);
    else yield* readJson(name, text());
  } catch (error) {
    throw error instanceof PushbackError ? error : located(name, error);
  }
}
