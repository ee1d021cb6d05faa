// Builds, lints, checks types and runs every test, setting up what each needs.
import { join } from "node:path";
import { run } from "./shell.mjs";
import { chromiumPath, firefoxPath, npmProject, pythonFolder, recentNodeFolder } from "./test-tools.mjs";
import { TARGET, useRust } from "./toolchain.mjs";

/** @param {string[]} args */
const npx = (...args) => run("npx", ["--no", "--", ...args]);

run(process.execPath, ["scripts/build.mjs"]);
useRust();

run("cargo", ["fmt", "--all", "--check"]);
run("rustfmt", ["--check", "--edition=2024", "tests/bench/ceiling.rs"]);
run("cargo", ["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]);
run("cargo", ["clippy", "--locked", "--lib", "--target", TARGET, "--", "-D", "warnings"]);

// Here and not in the tests, which would race each other to install them.
["www", "tests/packaging/tools", "tests/frameworks/tools"].forEach((folder) => npmProject(folder));
pythonFolder("openenv", "tests/server/requirements.txt");
recentNodeFolder();
chromiumPath();
firefoxPath();

npx("prettier", "--check", "--log-level=warn", ".");
npx("eslint", ".");
npx("depcruise", "pkg/src", "www/src");
for (const project of ["scripts", "www", "www/worker"]) npx("tsc", "-p", project, "--noEmit");

const python = pythonFolder("lint", "scripts/lint-requirements.txt");
run(join(python, "ruff"), ["format", "--check", "--quiet"]);
run(join(python, "ruff"), ["check", "--quiet"]);
run(join(python, "mypy"), []);

run("cargo", ["test", "--locked", "--quiet"]);
npx("vitest", "run");
