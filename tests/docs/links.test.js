import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/shell.mjs";
import { FENCED } from "../examples.js";
import { filesAt, manifest, pages, read, shipped } from "./pages.js";

const prose = (page) => read(page).replace(FENCED, "");
const captured = (text, pattern) => Array.from(text.matchAll(pattern), ([, first]) => first);

/** As GitHub and npm make them from headings. */
const anchorsOf = (page) =>
  captured(prose(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

/** A page's relative links, as paths from the root. */
const linksOf = (page) =>
  captured(prose(page), /(?:\]\(|^\[.+\]: )([^)\s]+)/gm)
    .filter((link) => !/^\w+:/.test(link))
    .map((link) => (link.startsWith("#") ? page + link : posix.join(posix.dirname(page), link)));

function resolves(link) {
  const [path, anchor] = link.split("#");
  if (path.endsWith("/")) return shipped.some((file) => file.startsWith(path));
  return shipped.includes(path) && (!anchor || anchorsOf(path).includes(anchor));
}

test("a link is dead if its file is not shipped, or lacks its anchor", () => {
  const links = ["docs/cli.md#keys", "docs/cli.md#locks", "docs/none.md", "Cargo.toml", "docs/", "src/"];
  expect(links.filter(resolves)).toEqual(["docs/cli.md#keys", "docs/"]);
});

test.each(pages)("the links of %s resolve inside the tarball", (page) => {
  expect(linksOf(page).filter((link) => !resolves(link))).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  const linked = linksOf("README.md");
  expect(filesAt("docs").filter((page) => page.endsWith(".md") && !linked.includes(page))).toEqual([]);
});

test("the pages that source, messages and the app name exist", () => {
  const sources = ["src", "kernels/src", "pkg/src", "www", "python", "scripts", "models/train", "tests"]
    .flatMap(filesAt)
    .filter((path) => /\.(rs|ts|m?js|py|html|jsonc)$/.test(path) && !path.startsWith("tests/docs/"));
  const named = sources.flatMap((path) =>
    captured(read(path), /(?<![\w-]\/)\b(docs\/[\w-]+\.md(?:#[\w-]+)?)/g),
  );
  expect(named).toContain("docs/frameworks.md");
  expect(named.filter((link) => !resolves(link))).toEqual([]);
});

test.each(pages)("the scripts and source files that %s names exist", (page) => {
  const scripts = captured(read(page), /\bnpm run ([\w:]+)/g);
  expect(scripts.filter((name) => !manifest.scripts[name])).toEqual([]);
  const paths = captured(read(page), /[` ]((?:src|pkg\/src|www\/src|scripts|tests)\/[\w./-]*\w)/g);
  expect(paths.filter((path) => !existsSync(join(root, path)))).toEqual([]);
});
