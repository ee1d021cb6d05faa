import type { Source } from "./source.js";

/** A folder in any runtime. */
export interface Directory {
  /** Its path, which errors call it by. */
  name: string;
  /** The names of what it holds. */
  list(): Promise<string[]>;
  /** A file or folder in it, by a name or a path such as `corpus/items`. */
  open(path: string): Promise<Source | Directory | undefined>;
}

export const isDirectory = (found: Source | Directory): found is Directory => "list" in found;

export const isDataFile = (name: string): boolean =>
  /^[^._].*\.(jsonl|ndjson|json|csv|tsv|parquet|eval)(\.gz)?$/i.test(name);

/** The folder that holds these files, each named by its path, as in `runs/a/scores.jsonl`. */
export function directoryOf(files: readonly Source[], name = ""): Directory {
  const prefix = name && `${name}/`;
  return {
    name,
    list: async () => [...new Set(files.map((file) => file.name.slice(prefix.length).split("/")[0]!))],
    async open(path) {
      const inside = files.filter((file) => file.name.startsWith(`${prefix}${path}/`));
      if (inside.length > 0) return directoryOf(inside, prefix + path);
      return files.find((file) => file.name === prefix + path);
    },
  };
}
