import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import type { Found } from "./columns.js";

/** A row group at a time. `content` is a path, or the file's bytes. */
export async function* readParquet(name: string, content: string | Uint8Array): AsyncGenerator<Found> {
  const file =
    typeof content === "string" ? await asyncBufferFromFile(content) : new Uint8Array(content).buffer;
  const metadata = await parquetMetadataAsync(file);
  let number = 0;
  for (const group of metadata.row_groups) {
    const range = { rowStart: number, rowEnd: number + Number(group.num_rows) };
    for (const row of await parquetReadObjects({ file, metadata, compressors, ...range })) {
      yield { place: `${name}, row ${++number}`, value: JSON.parse(JSON.stringify(row, withoutBigInts)) };
    }
  }
}

function withoutBigInts(_: string, value: unknown): unknown {
  if (typeof value !== "bigint") return value ?? null;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
