// Runs cargo from the toolchain that the build uses.
import { run } from "./shell.mjs";
import { useRust } from "./toolchain.mjs";

useRust();
run("cargo", process.argv.slice(2));
