import type { Filter, Split } from "../../wasm/pushback.js";
import { type Corpus, filterOf, licenceNotice } from "../api/corpus.js";
import { loadCorpus } from "../node/corpus.js";
import { noteOnce } from "./terminal.js";

export interface SelectionFlags extends Omit<Filter, "split"> {
  corpus?: string;
  split?: Split | "all";
  limit?: number;
}

/** Loads a corpus, and shows its licence where users must know of it. */
export async function openCorpus(source: string | undefined): Promise<Corpus> {
  const corpus = await loadCorpus(source);
  if (source !== undefined) noteOnce(licenceNotice(corpus.tasks()));
  return corpus;
}

/** `builtInSplit` applies where the flags name neither a split nor a corpus. */
export function selected(flags: SelectionFlags, builtInSplit: Split | "all"): Filter {
  const split = flags.split ?? (flags.corpus === undefined ? builtInSplit : "all");
  return filterOf({ ...flags, split: split === "all" ? undefined : split });
}
