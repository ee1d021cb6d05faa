import type { Task } from "../../wasm/pushback.js";
import { openCorpus, selected, type SelectionFlags } from "./corpus.js";
import { printJsonLines } from "./terminal.js";

const labelled = ({ messages, id }: Task): object => ({ prompt: messages, label: id });

/** A trainer gets the messages, and the id by which a reward finds the rest. */
const FORMATS = {
  trl: ({ messages, id }: Task): object => ({ prompt: messages, task_id: id }),
  verl: ({ messages, id, split }: Task, index: number): object => ({
    data_source: "pushback-env",
    prompt: messages,
    ability: "pushback",
    reward_model: { style: "rule", ground_truth: id },
    extra_info: { index, split, task_id: id },
  }),
  openrlhf: labelled,
  slime: labelled,
};

export async function tasks(flags: SelectionFlags & { format?: keyof typeof FORMATS }): Promise<void> {
  const corpus = await openCorpus(flags.corpus);
  const chosen = corpus.tasks(selected(flags, flags.format ? "train" : "all")).slice(0, flags.limit);
  await printJsonLines(flags.format ? chosen.map(FORMATS[flags.format]) : chosen);
}
