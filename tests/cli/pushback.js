// Runs the built command as a user does.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { startMock } from "./mock.js";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
export const parseLines = (lines) =>
  lines
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

export async function mockServer(answer) {
  const mock = await startMock(answer);
  onTestFinished(mock.close);
  return mock;
}

/** An empty folder for one test. A command is split at spaces, and sees none of the machine's keys. */
export function workspace() {
  const folder = mkdtempSync(join(tmpdir(), "pushback-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  const read = (name) => readFileSync(path(name), "utf8");
  function start(command, { env, input = "" } = {}) {
    const options = { cwd: folder, env: { PUSHBACK_CACHE: path("cache"), ...env } };
    const child = spawn(
      process.execPath,
      [inProject("pkg/dist/cli/main.js"), ...command.split(" ")],
      options,
    );
    child.stdin.end(input);
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    onTestFinished(() => child.kill("SIGKILL"));
    return { child, result: ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
  }
  return {
    ...{ path, read, start },
    rows: (name) => parseLines(read(name)),
    run: (command, options) => start(command, options).result,
    write(name, content) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), Array.isArray(content) ? jsonLines(content) : content);
      return path(name);
    },
  };
}
