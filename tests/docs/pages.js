// The Markdown that the package ships.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { root } from "../../scripts/shell.mjs";

export const read = (path) => readFileSync(join(root, path), "utf8");
export const manifest = JSON.parse(read("package.json"));

/** The files at or under a path. */
export function filesAt(path) {
  if (!statSync(join(root, path)).isDirectory()) return [path];
  return readdirSync(join(root, path))
    .filter((name) => !["node_modules", "dist", "__pycache__"].includes(name) && !name.startsWith("."))
    .flatMap((name) => filesAt(posix.join(path, name)));
}

/** What a page may link to: the tarball without its build outputs. tests/packaging holds the real one to this. */
export const shipped = ["README.md", "LICENSE", "package.json", ...manifest.files]
  .filter((path) => !path.startsWith("pkg/"))
  .flatMap(filesAt);

export const pages = shipped.filter((path) => path.endsWith(".md"));
