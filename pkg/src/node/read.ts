// Users' files, folders and data sets, as rows.
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { arrayBuffer } from "node:stream/consumers";
import { located, PushbackError } from "../errors.js";
import type { PlacedRow } from "../importers/row.js";
import { openHub } from "../loading/folder.js";
import type { Directory } from "../read/directory.js";
import { readFile, type ReadOptions, rowsOf } from "../read/file.js";
import type { Source } from "../read/source.js";

const ON_HUB = [
  ...["items.parquet", "items.jsonl", "tasks.jsonl"],
  ...["test", "train"].flatMap((split) => [`data/${split}-00000-of-00001.parquet`, `${split}.jsonl`]),
];

/**
 * The rows of a file, a folder of files or `hf:OWNER/NAME[/FILE]`, read afresh each time they are iterated.
 * `name` is what errors call a file.
 */
export function readRows(
  source: string,
  options: ReadOptions & { name?: string } = {},
): AsyncIterable<PlacedRow> {
  return {
    [Symbol.asyncIterator]: () =>
      source.startsWith("hf:") ? readHub(source, options) : readPath(source, options.name ?? source, options),
  };
}

function onDisk(path: string, name: string, size: number): Source {
  return {
    name,
    size,
    stream: () =>
      Readable.toWeb(createReadStream(path), {
        strategy: { highWaterMark: 2 },
      }) as ReadableStream<Uint8Array>,
    slice: (start, end = size) => ({
      arrayBuffer: () => arrayBuffer(createReadStream(path, { start, end: end - 1 })),
    }),
  };
}

/** The file or folder at a path. Undefined if there is none. */
export async function openPath(path: string, name = path): Promise<Source | Directory | undefined> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw located(name, error);
  });
  if (!found) return undefined;
  return found.isDirectory() ? directoryAt(path) : onDisk(path, name, found.size);
}

export const directoryAt = (path: string): Directory => ({
  name: path,
  list: () => readdir(path),
  open: (inner) => openPath(join(path, inner)),
});

async function* readPath(path: string, name: string, options: ReadOptions): AsyncGenerator<PlacedRow> {
  const found = await openPath(path, name);
  if (!found) throw located(name, "no such file or folder");
  yield* rowsOf(found, options);
}

async function* readHub(source: string, options: ReadOptions): AsyncGenerator<PlacedRow> {
  const { folder, path } = openHub(source, "dataset");
  const names = path ? [path] : ON_HUB;
  for (const name of names) {
    const bytes = await folder.read({ name });
    if (!bytes) continue;
    try {
      return yield* readFile(new File([bytes as BlobPart], path ? source : `${source}/${name}`), options);
    } catch (error) {
      await folder.forget();
      throw error;
    }
  }
  const advice = path ? "" : `: name the file, as in ${source}/data/tasks.jsonl`;
  throw new PushbackError("invalid_input", `${source} has no ${names.join(" or ")}${advice}`);
}
