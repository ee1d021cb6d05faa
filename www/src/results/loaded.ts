import { type Corpus, createCorpus, groupRuns, type RunSource, type ScoredRun } from "pushback-env";
import { messageOf } from "../ui/parts.js";
import type { ViewRun } from "./analyse.js";
import { forget, keep, kept, newId } from "./stored.js";

const MOST_RUNS = 64;

export type LoadedSource = RunSource & Pick<ViewRun, "note" | "facts">;

/** One run of one source. They are grouped afresh at each change, as the command groups its arguments. */
interface Part extends LoadedSource {
  id: string;
  rows: readonly object[];
  /** The name that the user gave it. */
  label?: string;
}

interface TaskFile {
  id: string;
  name: string;
  tasks: object[];
}

export type LoadedRun = ScoredRun & ViewRun & { id: string; parts: Part[] };
export type LoadedTasks = Omit<TaskFile, "tasks"> & { corpus: Corpus };

async function grouped(parts: Part[]): Promise<LoadedRun[]> {
  return (await groupRuns(parts)).map((run) => {
    const rows = new Set(run.rows);
    const own = parts.filter((part) => part.rows.some((row) => rows.has(row)));
    const [{ id, note, facts }, label] = [own[0]!, own.find(({ label }) => label)?.label];
    return { ...run, id, name: label ?? run.name, note, facts, parts: own };
  });
}

/** What the Results page has been given, by a file or by the Run page. It fires `change`, and `error` if storage fails. */
class Loaded extends EventTarget {
  runs: LoadedRun[] = [];
  tasks: LoadedTasks[] = [];
  #settled?: Promise<unknown>;

  /** Resolves once what an earlier visit left is back. */
  restored(): Promise<unknown> {
    return (this.#settled ??= this.#restore().catch((error: unknown) =>
      this.#report("The stored runs could not be opened", error),
    ));
  }

  /** Resolves to whether anything in them was new. */
  add(sources: LoadedSource[]): Promise<boolean> {
    return this.#inTurn(async () => {
      const added: Part[] = [];
      for (const source of sources) {
        for (const { rows, missing } of await groupRuns([source]))
          added.push({ ...source, id: newId(), rows, missingRows: missing.rows });
      }
      const runs = await grouped([...this.#parts(), ...added]);
      if (runs.length > MOST_RUNS)
        throw new Error(`Results holds ${MOST_RUNS} runs at most: remove some first.`);
      const fresh = added.filter((part) => runs.some(({ parts }) => parts.includes(part)));
      if (fresh.length === 0) return false;
      this.runs = runs;
      await this.#changed(fresh.map(keep));
      return true;
    });
  }

  /** It is added to any that are here, and replaces none. Resolves to whether it was new. */
  addTasks(name: string, tasks: object[], corpus: Corpus): Promise<boolean> {
    return this.#inTurn(async () => {
      if (this.tasks.some((other) => other.corpus.hash === corpus.hash)) return false;
      const file: TaskFile = { id: newId(), name, tasks };
      this.tasks = [...this.tasks, { id: file.id, name, corpus }];
      await this.#changed([keep(file)]);
      return true;
    });
  }

  /** An empty name gives it back its own. */
  rename(id: string, name: string): Promise<void> {
    return this.#inTurn(async () => {
      if (this.runs.some((run) => run.id !== id && run.name === name))
        throw new Error(`Another run is named ${name}.`);
      const parts = this.runs.find((run) => run.id === id)?.parts ?? [];
      for (const part of parts) part.label = name || undefined;
      this.runs = await grouped(this.#parts());
      await this.#changed(parts.map(keep));
    });
  }

  /** Runs, and files of tasks. */
  remove(ids: string[]): Promise<void> {
    return this.#inTurn(async () => {
      const gone = this.runs.filter(({ id }) => ids.includes(id)).flatMap(({ parts }) => parts);
      this.runs = await grouped(this.#parts().filter((part) => !gone.includes(part)));
      this.tasks = this.tasks.filter(({ id }) => !ids.includes(id));
      await this.#changed([...ids, ...gone.map(({ id }) => id)].map(forget));
    });
  }

  #parts(): Part[] {
    return [...new Set(this.runs.flatMap(({ parts }) => parts))].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const done = this.restored().then(change);
    this.#settled = done.catch(() => undefined);
    return done;
  }

  async #restore(): Promise<void> {
    const records = await kept<Part | TaskFile>();
    for (const { id, name, tasks } of records.filter((record) => "tasks" in record))
      this.tasks.push({ id, name, corpus: await createCorpus(tasks) });
    const parts = records.filter((record) => "rows" in record);
    this.runs = await grouped(parts);
    // Two tabs may each have stored one run, and its copy would come back once it was removed.
    const used = this.#parts();
    await Promise.all(parts.filter((part) => !used.includes(part)).map(({ id }) => forget(id)));
  }

  async #changed(writes: Promise<unknown>[]): Promise<void> {
    await Promise.all(writes).catch((error: unknown) =>
      this.#report("This browser could not store the change, so a reload will undo it", error),
    );
    this.dispatchEvent(new Event("change"));
  }

  #report(what: string, error: unknown): void {
    this.dispatchEvent(new ErrorEvent("error", { message: `${what}: ${messageOf(error)}` }));
  }
}

export const loaded = new Loaded();
