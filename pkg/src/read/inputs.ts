// From the files and folders that a user names or drops, to the inputs in them. The command and the app share it.
import { isScored, type PlacedRow } from "../importers/row.js";
import { type Directory, isDataFile, isDirectory } from "./directory.js";
import { type ReadOptions, rowsOf } from "./file.js";
import { fileIn, FILES, manifestIn, type Origin, originIn } from "./run-folder.js";
import type { Source } from "./source.js";

/** How far below a folder runs are looked for. It also ends a circle of links. */
const MOST_DEPTH = 4;

/** Rows that are read as one: a file, a run's folder, or a folder of logs. */
export interface Input {
  name: string;
  /** Read afresh each time they are iterated. */
  rows: AsyncIterable<PlacedRow>;
  /** Whether it holds scores, and so needs no grading. */
  isScored(): Promise<boolean>;
  /** Where the run had its tasks from, if they were not the built-in ones. */
  corpus?: string;
  /** For `groupRuns`. `episodes` is how many rows it gave, where it had to be scored first. */
  origin(episodes?: number): Promise<Origin>;
}

export interface InputOptions extends ReadOptions {
  /** The folder that a file is in, which may be its run's. */
  parent?: Directory;
  onWarning?: (message: string) => void;
}

export const isRunsRows = (name: string): boolean =>
  [FILES.scores, FILES.responses].includes(name.replace(/\.gz$/, ""));

/** Whether a file is one of those that a run's folder holds. */
export const isRunsFile = (name: string): boolean => isRunsRows(name) || Object.values(FILES).includes(name);

/**
 * A run's folder stands for its scores, or failing those its replies. Any other folder stands for the runs and the
 * scored files in and below it, or failing those for all its data files as one.
 */
export async function findInputs(found: Source | Directory, options: InputOptions = {}): Promise<Input[]> {
  if (!isDirectory(found)) {
    const own = isRunsRows(found.name.split(/[\\/]/).at(-1)!);
    return [await toInput(found.name, found, own ? options.parent : undefined, options)];
  }
  const passedOver: string[] = [];
  const inputs = await runsIn(found, MOST_DEPTH, passedOver, options);
  if (inputs.length === 0) return [await toInput(found.name, found, undefined, options)];
  const more = passedOver.length > 3 ? ` and ${passedOver.length - 3} more` : "";
  if (passedOver.length > 0)
    options.onWarning?.(
      `Left out, as no scores were read there: ${passedOver.slice(0, 3).join(", ")}${more}.`,
    );
  return inputs;
}

async function runsIn(
  folder: Directory,
  depth: number,
  passedOver: string[],
  options: ReadOptions,
): Promise<Input[]> {
  const scores = await fileIn(folder, FILES.scores);
  const own = scores ?? (await fileIn(folder, FILES.responses));
  if (own) {
    const input = await toInput(folder.name || own.name, own, folder, options);
    return [{ ...input, isScored: async () => own === scores }];
  }
  const inputs: Input[] = [];
  for (const name of (await folder.list()).sort()) {
    const inner = /^(\.|node_modules$)/.test(name) ? undefined : await folder.open(name);
    if (inner && isDirectory(inner)) {
      if (depth > 0) inputs.push(...(await runsIn(inner, depth - 1, passedOver, options)));
    } else if (inner && isDataFile(name) && !isRunsFile(name)) {
      const input = await toInput(inner.name, inner, undefined, options);
      if (await input.isScored()) inputs.push(input);
      else passedOver.push(inner.name);
    }
  }
  return inputs;
}

async function toInput(
  name: string,
  found: Source | Directory,
  run: Directory | undefined,
  options: ReadOptions,
): Promise<Input> {
  const rows = { [Symbol.asyncIterator]: () => rowsOf(found, options) };
  return {
    name,
    rows,
    isScored: () => startsWithScore(rows),
    corpus: (run && (await manifestIn(run))?.corpus) ?? undefined,
    origin: async (episodes) => (run ? originIn(run, episodes) : {}),
  };
}

async function startsWithScore(rows: AsyncIterable<PlacedRow>): Promise<boolean> {
  try {
    // Scores in a table are for reading, and have lost their types.
    for await (const { row } of rows) return isScored(row) && typeof row.format_version !== "string";
  } catch {
    // Whoever goes on to read it meets the same fault.
  }
  return false;
}
