// From files to runs, by the command's own steps: `findInputs`, `scoreRows` where needed, and `groupRuns`.
import { createCorpus, type ScoreOptions, scoreRows } from "pushback-env";
import {
  directoryOf,
  findInputs,
  type Input,
  isRunsFile,
  kindOfRow,
  type PlacedRow,
  type Source,
} from "pushback-env/read";
import { sharedGrader } from "../grader.js";
import { count, counted } from "../ui/format.js";
import { messageOf } from "../ui/parts.js";
import { loaded } from "./loaded.js";

const MOST_MEGABYTES = 400;
const MOST_ROWS = 200_000;

export interface Reading {
  options: ScoreOptions;
  /** Ends the grading, and keeps nothing of the file that it had reached. */
  signal: AbortSignal;
  onStatus(text: string): void;
  onNote(text: string): void;
}

function limited(file: Source): Source {
  const refuse = (): never => {
    throw new Error(`the file is larger than ${MOST_MEGABYTES} MB`);
  };
  return file.size > MOST_MEGABYTES * 1e6 ? { ...file, stream: refuse, slice: refuse } : file;
}

/** Each folder, and each loose file. Those that were chosen from within a run's folder stand for that run. */
async function finders(files: Source[], { options, onNote }: Reading): Promise<(() => Promise<Input[]>)[]> {
  const parent = directoryOf(files);
  const loose = files.filter(({ name }) => !name.includes("/"));
  const folders = new Set(
    files.filter(({ name }) => name.includes("/")).map(({ name }) => name.split("/")[0]!),
  );
  const has = (pattern: RegExp): boolean => loose.some(({ name }) => pattern.test(name));
  const main = [/^scores\.jsonl(\.gz)?$/, /^responses\.jsonl(\.gz)?$/].find(has);
  const wanted = loose.filter(({ name }) => !main || main.test(name) || !isRunsFile(name));
  const passedOver = loose.filter((file) => !wanted.includes(file)).map(({ name }) => name);
  if (passedOver.length > 0)
    onNote(`Taken as parts of one run, and not listed apart: ${passedOver.join(", ")}.`);
  const found = [...wanted, ...(await Promise.all([...folders].map((name) => parent.open(name))))];
  return found.map((each) => () => findInputs(each!, { map: options.map, parent, onWarning: onNote }));
}

async function rowsOf({ name, rows }: Input): Promise<PlacedRow[]> {
  const placed = [];
  for await (const each of rows)
    if (placed.push(each) > MOST_ROWS) throw new Error(`${name} has over ${count(MOST_ROWS)} rows.`);
  return placed;
}

async function addTasks(name: string, placed: PlacedRow[], { onNote }: Reading): Promise<boolean> {
  const tasks = placed.map(({ row }) => row);
  const corpus = await createCorpus(
    tasks,
    placed.map(({ place }) => place),
  );
  const added = await loaded.addTasks(name, tasks, corpus);
  if (added)
    onNote(
      `${name} holds ${counted(tasks.length, "task")} and no replies. It supplies only prompts that a run lacks.`,
    );
  return added;
}

async function addReplies(input: Input, placed: PlacedRow[], reading: Reading): Promise<boolean> {
  const { options, signal, onStatus, onNote } = reading;
  const { item_id, task_id, id, custom_id } = placed[0]!.row;
  const first = String(item_id ?? task_id ?? id ?? custom_id).trim();
  const corpus = loaded.tasks.findLast(({ corpus }) => corpus.ids().includes(first))?.corpus;
  onStatus(`Waiting for the grader, to grade ${input.name}…`);
  const rows = [];
  for await (const row of scoreRows(placed, {
    ...options,
    corpus,
    grader: await sharedGrader(),
    concurrency: 1,
    onWarning: onNote,
    onProgress: ({ done, total }) => onStatus(`Grading ${input.name}: ${count(done)} of ${count(total)}`),
  })) {
    signal.throwIfAborted();
    rows.push(row);
  }
  const facts = options.facts ? [options.facts].flat() : undefined;
  return loaded.add([{ name: input.name, rows, facts, ...(await input.origin(rows.length)) }]);
}

/** Adds what the files hold to `loaded`, and gives the faults. A bad file costs only itself. */
export async function openFiles(files: Source[], reading: Reading): Promise<string[]> {
  const { options, signal, onStatus, onNote } = reading;
  const faults: string[] = [];
  const attempt = (step: () => Promise<void>): Promise<unknown> =>
    step().catch((error: unknown) => signal.aborted || faults.push(messageOf(error)));
  const settle = (name: string, added: boolean): void => void (added || onNote(`${name} is already here.`));
  const unscored: [Input, PlacedRow[]][] = [];

  async function open(input: Input): Promise<void> {
    signal.throwIfAborted();
    const { name } = input;
    onStatus(`Reading ${name}…`);
    const placed = await rowsOf(input);
    const kinds = new Set(placed.map(({ row }) => kindOfRow(row)));
    if (kinds.has("score"))
      settle(name, await loaded.add([{ name, rows: placed, ...(await input.origin()) }]));
    else if (kinds.has("reply") || options.map?.response) unscored.push([input, placed]);
    else settle(name, await addTasks(name, placed, reading));
  }

  for (const find of await finders(files.map(limited), reading))
    await attempt(async () => {
      for (const input of await find()) await attempt(() => open(input));
    });
  // Last, since their tasks may be in the same drop.
  for (const [input, placed] of unscored)
    if (!signal.aborted)
      await attempt(async () => settle(input.name, await addReplies(input, placed, reading)));
  return faults;
}
