import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const readRows = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const toLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
