import { located, messageOf, PushbackError } from "../errors.js";

/** An error of `gradeBatch`, with the input that it names by index named as `name` says, or not at all. */
export function renameInput(error: unknown, name?: (index: number) => string): unknown {
  const [, index, problem = ""] = /^inputs\[(\d+)\]: (.*)/s.exec(messageOf(error)) ?? [];
  if (!index || !(error instanceof PushbackError)) return error;
  const bare = new PushbackError(error.code, problem);
  return name ? located(name(Number(index)), bare) : bare;
}
