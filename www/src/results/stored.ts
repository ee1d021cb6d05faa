// What the Results page holds, in IndexedDB, so that it outlasts a reload.
const [DATABASE, STORE] = ["pushback-results", "loaded"];
const FORMAT_VERSION = 1;

let database: Promise<IDBDatabase> | undefined;

async function use<T>(mode: IDBTransactionMode, ask: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  database ??= new Promise((resolve, reject) => {
    const request = indexedDB.open(DATABASE);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "id" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const transaction = (await database).transaction(STORE, mode);
  const request = ask(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

let latest = 0;

/** They sort in the order in which they were made, and two tabs make none alike. */
export const newId = (): string =>
  `${(latest = Math.max(latest + 1, Date.now()))}-${Math.random().toString(36).slice(2, 8)}`;

export const keep = (record: { id: string }): Promise<unknown> =>
  use("readwrite", (store) => store.put({ ...record, format_version: FORMAT_VERSION }));

export const forget = (id: string): Promise<unknown> => use("readwrite", (store) => store.delete(id));

export async function kept<T>(): Promise<T[]> {
  const records = await use("readonly", (store) => store.getAll());
  if (records.some(({ format_version }) => format_version > FORMAT_VERSION))
    throw new Error("a later release of this app stored them, so reload to get that release");
  return records;
}
