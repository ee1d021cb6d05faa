// Facts that are given once, for many samples.
import type { Sample } from "../../wasm/pushback.js";
import { PushbackError } from "../errors.js";
import { traitsOf } from "../graders/registry.js";
import { type GraderInfo, limits } from "./grader.js";

/** As a list, without blank texts. It throws now what every grade would throw later. */
export async function checkFacts(facts: Sample["facts"]): Promise<string[]> {
  const texts = [facts ?? []].flat();
  if (!texts.every((text) => typeof text === "string"))
    throw new PushbackError("invalid_input", "facts must be a text, or a list of texts");
  const { maxTextChars } = await limits();
  if (texts.reduce((total, { length }) => total + length, 0) > maxTextChars)
    throw new PushbackError("limit_exceeded", `the facts can have ${maxTextChars} characters in all`);
  return texts.filter((text) => text.trim());
}

export function checkReadsFacts({ grader }: GraderInfo): void {
  if (!traitsOf(grader).readsFacts)
    throw new PushbackError("invalid_input", `the ${grader} grader does not read facts`);
}

/** The sample, with `shared` after its own facts. */
export const withFacts = (sample: Sample, shared: string[]): Sample =>
  shared.length > 0 ? { ...sample, facts: [sample.facts ?? [], shared].flat() } : sample;
