// The packed tarball, and empty projects that install it. Everything lies in one temporary folder.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import { expect } from "vitest";
import { root } from "../../scripts/shell.mjs";
import { npmProject, recentNodeFolder } from "../../scripts/test-tools.mjs";

let home;
const homeFolder = () => (home ??= fs.mkdtempSync(join(tmpdir(), "pushback-packaging-")));
export const removeProjects = () => home && fs.rmSync(home, { recursive: true, force: true });

/** A function's first result, kept for all later calls. */
export function cached(make) {
  let made;
  return () => (made ??= make());
}

/** A user's shell: nothing of vitest's, and no telemetry. */
function environment(extra) {
  const own = Object.entries(process.env).filter(([name]) => !/^(VITEST|NODE_ENV$|TEST$)/.test(name));
  return {
    ...Object.fromEntries(own),
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_HIDE_BANNER: "true",
    WRANGLER_LOG_PATH: join(homeFolder(), "logs"),
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
    ...extra,
  };
}

async function run(cwd, command, args, env) {
  const { stdout } = await promisify(execFile)(command, args, {
    cwd,
    env: environment(env),
    maxBuffer: 2 ** 26,
  }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** npm's account of the tarball, with its `path`. */
export const tarball = cached(async () => {
  // npm 10 runs `prepare` despite --ignore-scripts, so its shell is one that does nothing.
  const flags = ["--json", "--ignore-scripts", "--script-shell=true", "--pack-destination", homeFolder()];
  const [packed] = Object.values(JSON.parse(await run(root, "npm", ["pack", ...flags])));
  return { ...packed, path: join(homeFolder(), packed.filename) };
});

/** A command of one of the heavy tools, or of Vite or TypeScript, which the project has already. */
const toolPath = (name) =>
  join(
    ["vite", "tsc"].includes(name) ? root : npmProject("tests/packaging/tools"),
    "node_modules/.bin",
    name,
  );
const onRecentNode = () => ({ PATH: recentNodeFolder() + delimiter + process.env.PATH });

/** An empty project, in which `source`, the tarball by default, has been installed. */
export async function createProject(name, source) {
  const folder = join(homeFolder(), name);
  fs.cpSync(new URL("project", import.meta.url), folder, { recursive: true });
  fs.writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  await run(folder, "npm", ["install", "--prefer-offline", "--no-audit", source ?? (await tarball()).path]);
  return {
    path: (...parts) => join(folder, ...parts),
    run: (command, args, env) => run(folder, command, args, env),
    tool: (tool, args) => run(folder, toolPath(tool), args, onRecentNode()),
    serve: (tool, args) => serve(folder, toolPath(tool), args),
    /** The samples' grades in Node, or how loading failed. */
    async grades(options, { node = process.execPath, env } = {}) {
      return JSON.parse(
        await run(folder, node, ["print.js", ...(options ? [JSON.stringify(options)] : [])], env),
      );
    },
  };
}

/** Starts a tool's server, and waits for it to print its address. */
async function serve(cwd, command, args) {
  // In a group of its own, so that stopping it stops its children too.
  const child = spawn(command, args, { cwd, env: environment(onRecentNode()), detached: true });
  const exited = once(child, "exit");
  let printed = "";
  const url = await new Promise((resolve, reject) => {
    exited.then(() => reject(new Error(`${command} stopped:\n${printed}`)), reject);
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        printed += chunk;
        const address = /(http:\/\/127\.0\.0\.1:\d+)\D/.exec(stripVTControlCharacters(printed));
        if (address) resolve(address[1]);
      });
    }
  });
  const stop = async () => {
    process.kill(-child.pid);
    await exited;
  };
  return { url, stop };
}

export const nodeProject = cached(() => createProject("node"));

/** What every other runtime must give, to the bit. */
export const reference = cached(async () => {
  const project = await nodeProject();
  const grades = { stance: await project.grades(), lite: await project.grades({ grader: "lite" }) };
  // A failure comes back as data, and would equal the same failure in another runtime.
  for (const [grader, found] of Object.entries(grades))
    expect(found).toMatchObject(Array(3).fill({ status: "ok", grader }));
  return grades;
});

/** The names of the files under a folder that end so. */
export const filesIn = (folder, ending) =>
  fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending));
