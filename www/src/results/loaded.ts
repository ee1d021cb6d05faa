import type { Corpus } from "pushback-env";
import { freeName } from "./analyse.js";
import type { NamedRows } from "./model.js";
import { MOST_RUNS } from "./read.js";

/** What the Results page has been given, by a file or by the Run page. It fires `change`. */
class Loaded extends EventTarget {
  runs: NamedRows[] = [];
  corpus?: Corpus;

  add(runs: NamedRows[]): void {
    if (this.runs.length + runs.length > MOST_RUNS)
      throw new Error(`Results holds ${MOST_RUNS} runs at most: remove some first.`);
    for (const { name, rows } of runs) {
      if (!this.runs.some((run) => run.rows === rows))
        this.runs.push({ name: freeName(name, this.runs), rows });
    }
    this.dispatchEvent(new Event("change"));
  }

  remove(run: NamedRows): void {
    this.runs = this.runs.filter((other) => other !== run);
    this.dispatchEvent(new Event("change"));
  }

  useTasks(corpus: Corpus): void {
    this.corpus = corpus;
    this.dispatchEvent(new Event("change"));
  }
}

export const loaded = new Loaded();
