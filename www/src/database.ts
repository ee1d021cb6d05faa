/** Makes one request of a store, and gives its result once the transaction has completed. */
export type UseStore<Store> = <T>(
  name: Store,
  mode: IDBTransactionMode,
  ask: (store: IDBObjectStore) => IDBRequest<T>,
) => Promise<T>;

/** An IndexedDB database, which is opened on first use. */
export function database<Store extends string>(
  name: string,
  stores: readonly Store[],
  options?: IDBObjectStoreParameters,
): UseStore<Store> {
  let opened: Promise<IDBDatabase> | undefined;
  const open = (): Promise<IDBDatabase> =>
    (opened ??= new Promise((resolve, reject) => {
      const request = indexedDB.open(name);
      request.onupgradeneeded = () =>
        stores.forEach((store) => request.result.createObjectStore(store, options));
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    }));
  return async (store, mode, ask) => {
    const transaction = (await open()).transaction(store, mode);
    const request = ask(transaction.objectStore(store));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  };
}
