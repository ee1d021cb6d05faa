// The scores that models/sample/make.mjs writes.
import { readFile } from "pushback-env/read";
import type { LoadedSource } from "./loaded.js";

const sourceOf = (name: string, text: string): LoadedSource => ({
  name,
  rows: readFile(new File([text], name)),
});

export async function sampleRuns(): Promise<LoadedSource> {
  const { default: scores } = await import("../../../models/sample/runs.scores.jsonl?raw");
  const note =
    "The sample's runs measure no model. A model wrote good and bad replies to built-in tasks on purpose, " +
    "and they were dealt into three runs by kind. The grades are the default grader's own, mistakes included.";
  return { ...sourceOf("runs.scores.jsonl", scores), note };
}

export async function sampleLogs(): Promise<LoadedSource> {
  const { default: scores } = await import("../../../models/sample/logs.scores.jsonl?raw");
  const { default: policy } = await import("../../../models/sample/policy.md?raw");
  const note =
    "The sample's shop, policy and chats are invented: a model wrote them, with some bad replies on purpose. " +
    "The flags are the default grader's own, mistakes included.";
  return { ...sourceOf("logs.scores.jsonl", scores), note, facts: [policy] };
}
