#!/usr/bin/env node
import { Command } from "commander";
import { createRequire } from "node:module";
import { messageOf } from "../errors.js";
import { addCommands } from "./commands.js";
import { EXIT } from "./exit.js";
import { addServe } from "./serve.js";
import { note } from "./terminal.js";

const { version } = createRequire(import.meta.url)("../../../package.json") as { version: string };

const program = new Command("pushback")
  .description("Measure whether a language model pushes back on a false premise.")
  .version(version)
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT.stopped));
addCommands(program);
addServe(program);

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // The reader of a pipe, such as `head`, has seen enough.
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  note(`error: ${messageOf(error)}`);
  process.exit(EXIT.stopped);
}
