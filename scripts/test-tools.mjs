// Tools that only tests, benchmarks and training need. Each is set up on first use.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ask, fail, root, setUp } from "./shell.mjs";
import { condaPrefix } from "./toolchain.mjs";

/**
 * Runs `install` unless `folder` was last filled from this very `list`.
 * @param {string} folder
 * @param {string} list
 * @param {() => void} install
 */
function fill(folder, list, install) {
  const [stamp, digest] = [
    join(folder, ".filled"),
    createHash("sha256").update(readFileSync(list)).digest("hex"),
  ];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  install();
  writeFileSync(stamp, digest);
}

/** The folder of a Node that wrangler and promptfoo run on. */
export function recentNodeFolder() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 22)) return dirname(process.execPath);
  return join(condaPrefix("node22", ["nodejs=22"], "These tests need Node 22.22 or later."), "bin");
}

/**
 * Installs a folder's own locked npm dependencies, and returns its full path.
 * @param {string} folder Relative to the project's root.
 */
export function npmProject(folder) {
  const path = join(root, folder);
  const install = () => setUp("npm", ["ci", "--prefix", path, "--ignore-scripts", "--loglevel=error"]);
  fill(join(path, "node_modules"), join(path, "package-lock.json"), install);
  return path;
}

/**
 * The `bin` folder of a Python environment that holds what a requirements file lists.
 * @param {string} name
 * @param {string} requirements Relative to the project's root.
 */
export function pythonFolder(name, requirements) {
  const [home, list] = [join(root, ".toolchain", name), join(root, requirements)];
  fill(home, list, () => {
    setUp("python3", ["-m", "venv", home]);
    setUp(join(home, "bin/python"), [
      "-m",
      "pip",
      "install",
      "--quiet",
      "--disable-pip-version-check",
      "-r",
      list,
    ]);
  });
  return join(home, "bin");
}

/**
 * The path of a browser: the one that `variable` names, one on the PATH, or Debian's, which root can install.
 * @param {string} variable
 * @param {[string, ...string[]]} names Debian's package first.
 */
function browserPath(variable, names) {
  const find = () => process.env[variable] ?? names.map((name) => ask("which", [name])).find(Boolean);
  if (!find() && process.getuid?.() === 0 && ask("apt-get", ["--version"])) {
    setUp("apt-get", ["update", "-qq"]);
    setUp("apt-get", ["install", "-y", "-qq", names[0]]);
  }
  return find() ?? fail(`The browser tests need ${names[0]}: install it, or set ${variable} to its path.`);
}

export const chromiumPath = () => browserPath("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
export const firefoxPath = () => browserPath("FIREFOX", ["firefox-esr", "firefox"]);
