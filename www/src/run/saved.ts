// The one run that this browser keeps, reply by reply, in IndexedDB.
import type { Reply, ReplyStore, ResultRow, Slot, TaskRecord } from "pushback-env";
import { database } from "../database.js";
import type { Plan } from "./plan.js";

const FORMAT_VERSION = 1;
const STORES = ["header", "replies", "rows"] as const;
type Store = (typeof STORES)[number];

export interface Header {
  format_version: number;
  /** Tells this run from a later one with the same settings. Absent where the run did not record it. */
  id?: string;
  corpus_hash: string;
  tasks?: TaskRecord["tasks"];
  plan: Plan;
  /** Episodes in all, once known. */
  total?: number;
}

export interface SavedRun extends Header {
  replies: { slot: Slot; reply: Reply }[];
  rows: ResultRow[];
}

const use = database("pushback-run", STORES);

const all = <T>(name: Store): Promise<T[]> => use(name, "readonly", (store) => store.getAll());
const put = async (name: Store, key: IDBValidKey, value: object): Promise<void> =>
  void (await use(name, "readwrite", (store) => store.put(value, key)));
const keyOf = ({ item_id, repeat, turn }: Slot): IDBValidKey => [item_id, repeat, turn];

export const replyStore: ReplyStore = {
  get: async (slot) => (await use("replies", "readonly", (store) => store.get(keyOf(slot))))?.reply,
  put: (slot, reply) => put("replies", keyOf(slot), { slot, reply }),
};

export const saveRow = (row: ResultRow): Promise<void> => put("rows", [row.item_id, row.repeat], row);

export const saveHeader = (header: Omit<Header, "format_version">): Promise<void> =>
  put("header", 0, { format_version: FORMAT_VERSION, ...header });

export async function loadRun(): Promise<SavedRun | undefined> {
  const [header] = await all<Header>("header");
  if (!header) return undefined;
  if (header.format_version > FORMAT_VERSION)
    throw new Error("The stored run was made by a later release of this app: reload to get that release.");
  return { ...header, replies: await all("replies"), rows: await all("rows") };
}

/** The header goes last, so that no reply is ever left for another run to find. */
export async function discardRun(): Promise<void> {
  for (const name of STORES.toReversed()) await use(name, "readwrite", (store) => store.clear());
}
