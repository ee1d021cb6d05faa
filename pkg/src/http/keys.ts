// Which key goes to which server.
import { runtime } from "#runtime";

const PROVIDERS: [host: RegExp, variable: string][] = [
  [/(^|\.)openrouter\.ai$/, "OPENROUTER_API_KEY"],
  [/(^|\.)openai\.com$/, "OPENAI_API_KEY"],
  [/(^|\.)huggingface\.(co|cloud)$/, "HF_TOKEN"],
];

/** Whose key is wanted. A model's and a judge's have variables of their own, so that neither gets the other's. */
export const KEY_USERS = {
  model: { variable: "PUSHBACK_API_KEY", flag: "--api-key-env" },
  judge: { variable: "PUSHBACK_JUDGE_KEY", flag: "--judge-key-env" },
};
export type KeyUser = keyof typeof KEY_USERS;

/** A provider's key goes only to that provider, and never in the clear. */
export function keyVariable({ protocol, hostname }: URL, user: KeyUser = "model"): string {
  const provider = PROVIDERS.find(([host]) => protocol === "https:" && host.test(hostname));
  return provider?.[1] ?? KEY_USERS[user].variable;
}

export interface Key {
  value: string | undefined;
  /** What to do if the server refuses it. */
  advice: string;
}

export function keyFor(url: URL, given: string | undefined, user: KeyUser): Key {
  if (given?.trim()) return { value: given.trim(), advice: "Check the key that you gave" };
  if (!runtime.environment || given !== undefined) return { value: undefined, advice: "No key was given" };
  const variable = keyVariable(url, user);
  const value = runtime.environment(variable)?.trim() || undefined;
  const sent = value ? `It was sent the key in ${variable}: check that` : `No key was sent: set ${variable}`;
  return { value, advice: `${sent}, or name another variable with ${KEY_USERS[user].flag}` };
}
