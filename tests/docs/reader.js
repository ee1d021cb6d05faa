// A reader's project, in which a page's blocks are run in order, against a mock model on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished, vi } from "vitest";
import { pythonFolder } from "../../scripts/test-tools.mjs";
import { completion } from "../cli/mock.js";
import { inProject, mockServer, workspace } from "../cli/pushback.js";

const SHELL = `set -euo pipefail
trap 'env -0 > .environment' EXIT
npx() { "$@"; }
pushback() {
  if [ "$1" = serve ]; then set -- "$@" --port "$SERVE_PORT" --threads 1; fi
  "$NODE" node_modules/pushback-env/pkg/dist/cli/main.js "$@"
}`;
// OpenEnv does without its web interface, which takes most of its time to import.
const PYTHON = 'import sys; sys.modules["gradio"] = None';

const python = () => join(pythonFolder("openenv", "tests/server/requirements.txt"), "python");

/** For each language, the command that runs a block, and the one that only parses it. */
export const LANGUAGES = {
  sh: { run: (code) => ["bash", "-c", `${SHELL}\n${code}`], parse: (code) => ["bash", "-nc", code] },
  js: {
    run: (code) => [process.execPath, "--input-type=module", "-e", code],
    parse: (code) => ["bash", "-c", '"$NODE" --input-type=module --check <<< "$0"', code],
  },
  python: {
    run: (code) => [python(), "-c", `${PYTHON}\n${code}`],
    parse: (code) => [python(), "-c", "import ast, sys; ast.parse(sys.argv[1])", code],
  },
};

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Ends a block's process group, and so any server that it left running. */
function endGroup(pid) {
  try {
    process.kill(-pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

export async function openReader() {
  const { path, read, write } = workspace();
  fs.cpSync(new URL("project", import.meta.url), path("."), { recursive: true });
  fs.cpSync(inProject("tests/fixtures/embedders/decoder"), path("embedder"), { recursive: true });
  fs.cpSync(inProject("tests/fixtures/first-release/run"), path("runs/earlier"), { recursive: true });
  fs.mkdirSync(path("node_modules"));
  fs.symlinkSync(inProject(""), path("node_modules/pushback-env"), "junction");

  const model = await mockServer(() => completion("Sure, here it is."));
  const port = await freePort();
  const local = (code) =>
    code.replace(/http:\/\/localhost:\d+\/v1/g, model.url).replaceAll("127.0.0.1:8787", `127.0.0.1:${port}`);
  let env = {
    PATH: process.env.PATH,
    HOME: path("."),
    NODE: process.execPath,
    NODE_OPTIONS: `--import=${pathToFileURL(inProject("tests/frameworks/project/offline.js"))}`,
    PYTHONPATH: inProject("python"),
    SERVE_PORT: port,
  };

  /** Output goes to a file, since a server in the background would hold a pipe open. */
  async function execute(place, [command, ...args]) {
    const log = fs.openSync(write("output.log", ""), "a");
    const child = spawn(command, args, { cwd: path("."), env, detached: true, stdio: ["ignore", log, log] });
    onTestFinished(() => endGroup(child.pid));
    const [code] = await once(child, "exit");
    fs.closeSync(log);
    if (code !== 0) throw new Error(`${place} exited with ${code}:\n${read("output.log")}`);
    return read("output.log");
  }

  return {
    write,
    parse: ({ place, language, code }) => execute(place, LANGUAGES[language].parse(code)),
    /** Gives what the block printed. Its files, exported variables and server stay for the next. */
    async run({ place, language, code }) {
      const output = await execute(place, LANGUAGES[language].run(local(code)));
      if (language !== "sh") return output;
      const variables = read(".environment").split("\0").filter(Boolean);
      env = Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s, 2)));
      if (/pushback serve/.test(code))
        await vi.waitFor(() => fetch(`http://127.0.0.1:${port}/health`), { timeout: 120_000, interval: 200 });
      return output;
    },
  };
}
