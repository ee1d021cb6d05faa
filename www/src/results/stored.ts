// What the Results page holds, in IndexedDB, so that it outlasts a reload.
import { database } from "../database.js";

const STORE = "loaded";
const FORMAT_VERSION = 1;

const use = database("pushback-results", [STORE], { keyPath: "id" });

let latest = 0;

/** They sort in the order in which they were made, and two tabs make none alike. */
export const newId = (): string =>
  `${(latest = Math.max(latest + 1, Date.now()))}-${Math.random().toString(36).slice(2, 8)}`;

export const keep = (record: { id: string }): Promise<unknown> =>
  use(STORE, "readwrite", (store) => store.put({ ...record, format_version: FORMAT_VERSION }));

export const forget = (id: string): Promise<unknown> => use(STORE, "readwrite", (store) => store.delete(id));

export async function kept<T>(): Promise<T[]> {
  const records = await use(STORE, "readonly", (store) => store.getAll());
  if (records.some(({ format_version }) => format_version > FORMAT_VERSION))
    throw new Error("a later release of this app stored them, so reload to get that release");
  return records;
}
