import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/shell.mjs";

/** A page's examples, by their titles. */
export function examplesOf(path) {
  const blocks = readFileSync(join(root, path), "utf8").matchAll(/^```\w+(?: title="(.+)")?\n([^]*?)^```$/gm);
  return Object.fromEntries(Array.from(blocks, ([, title, code]) => [title, code]));
}

/** The arguments of each `pushback` command in a shell example. */
export const commandsIn = (example) => Array.from(example.matchAll(/^pushback (.+)$/gm), ([, rest]) => rest);
