import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("../package.json", import.meta.url));

/**
 * Resolves the package's name from the repository's root, so only what its `exports` publish can be imported.
 * @returns {import("vite").Plugin}
 */
export const publishedEntries = () => ({
  name: "published-entries",
  enforce: "pre",
  resolveId(source, importer) {
    if (/^pushback-env(\/|$)/.test(source) && importer !== repository)
      return this.resolve(source, repository);
  },
});

/** The oldest browsers with `light-dark()`, which the styles are built on. */
export const target = ["chrome123", "firefox121", "safari17.5"];
