// The fenced blocks of the docs, for the tests that run them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/shell.mjs";

export const FENCED = /^ *(?<fence>`{3,}|~{3,})(?<language>\w*)(?<marks>.*)\n(?<code>[^]*?)^ *\k<fence>$/gm;

/** A page's blocks, in order. */
export function blocksOf(path) {
  const page = readFileSync(join(root, path), "utf8");
  return Array.from(page.matchAll(FENCED), ({ index, groups: { language, marks, code } }) => ({
    place: `${path}:${page.slice(0, index).split("\n").length}`,
    language,
    title: /title="(.+?)"/.exec(marks)?.[1],
    dryRun: / dry-run\b/.test(marks),
    code,
  }));
}

/** A page's examples, by their titles. */
export const examplesOf = (path) =>
  Object.fromEntries(blocksOf(path).map(({ title, code }) => [title, code]));

/** The arguments of each `pushback` command in a shell example. */
export const commandsIn = (example) =>
  Array.from(example.matchAll(/^(?:npx )?pushback (.+)$/gm), ([, rest]) => rest);
