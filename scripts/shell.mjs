import { spawn, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs a command in the project's root, and exits with its status if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (error) fail(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * The same for set-up, whose output goes to stderr so that stdout stays the job's own.
 * @param {string} command
 * @param {string[]} args
 */
export function setUp(command, args) {
  run(command, args, { stdio: ["ignore", 2, 2] });
}

/**
 * The same, while other work goes on.
 * @param {string} command
 * @param {string[]} args
 * @returns {Promise<void>}
 */
export function setUpBeside(command, args) {
  return new Promise((resolve) => {
    spawn(command, args, { cwd: root, stdio: ["ignore", 2, 2] })
      .on("error", (error) => fail(`Could not run ${command}: ${error.message}`))
      .on("close", (status) => (status === 0 ? resolve() : process.exit(status ?? 1)));
  });
}

/**
 * What a command prints, or undefined if it is missing or fails.
 * @param {string} command
 * @param {string[]} args
 */
export function ask(command, args) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8", timeout: 120_000 });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
