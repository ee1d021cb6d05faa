// Finds the tools that the build needs: the user's own where they serve, else copies in .toolchain/.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ask, fail, root, setUp } from "./shell.mjs";

export const TARGET = "wasm32-unknown-unknown";
const FETCHED_RUST = "1.96.0";
const home = join(root, ".toolchain");

/** @param {string} name */
function putOnPath(name) {
  process.env.PATH = join(home, name, "bin") + delimiter + process.env.PATH;
}

const findConda = () => ["micromamba", "mamba", "conda"].find((tool) => ask(tool, ["--version"]));

/**
 * The folder of a conda-forge environment, which is made first if need be.
 * @param {string} name
 * @param {string[]} packages
 * @param {string} advice What to install by hand where there is no conda.
 */
export function condaPrefix(name, packages, advice) {
  const prefix = join(home, name);
  if (!existsSync(join(prefix, "bin"))) {
    const conda = findConda();
    if (!conda) fail(`${advice}\nOr install micromamba, and this command will fetch it into .toolchain/.`);
    console.error(`Fetching ${packages.join(", ")} from conda-forge into .toolchain/${name}`);
    setUp(conda, [
      "create",
      "-y",
      "-q",
      "-p",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      ...packages,
    ]);
  }
  return prefix;
}

/**
 * @param {string} file
 * @param {RegExp} pattern
 */
function pinned(file, pattern) {
  return pattern.exec(readFileSync(join(root, file), "utf8"))?.[1] ?? fail(`${file} has no ${pattern}`);
}

export function useRust() {
  const oldest = pinned("Cargo.toml", /rust-version = "1\.(\d+)"/);
  const hasTarget = () => existsSync(ask("rustc", ["--print", "target-libdir", "--target", TARGET]) ?? "");
  const recent = () => Number(/ 1\.(\d+)/.exec(ask("rustc", ["--version"]) ?? "")?.[1]) >= Number(oldest);
  // CI pins the version, so that a new lint cannot fail a change that did not cause it.
  const pinnedRust = existsSync(join(home, "rust", "bin")) || (process.env.CI && findConda());
  if (!pinnedRust && recent() && (hasTarget() || ask("rustup", ["target", "add", TARGET]) !== undefined))
    return;
  condaPrefix(
    "rust",
    [`rust=${FETCHED_RUST}`, `rust-std-${TARGET}=${FETCHED_RUST}`],
    `Building needs Rust 1.${oldest} or later: install it from https://rustup.rs and run \`rustup target add ${TARGET}\`.`,
  );
  putOnPath("rust");
}

/** Whether wasm-opt is at hand, or can be fetched. */
export function useWasmOpt() {
  if (!ask("wasm-opt", ["--version"]) && findConda()) {
    condaPrefix("wasm", ["binaryen"], "");
    putOnPath("wasm");
  }
  return ask("wasm-opt", ["--version"]) !== undefined;
}
