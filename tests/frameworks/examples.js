// A user's project that holds the examples of docs/frameworks.md, the frameworks and this package.
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { root } from "../../scripts/shell.mjs";
import { npmProject, recentNodeFolder } from "../../scripts/test-tools.mjs";
import { examplesOf } from "../examples.js";

export const examples = examplesOf("docs/frameworks.md");

/** `replaced` maps a package's name to another copy of it among the installed ones. */
export function createProject(replaced = {}, snippets = examples) {
  const installed = join(npmProject("tests/frameworks/tools"), "node_modules");
  const folder = fs.mkdtempSync(join(tmpdir(), "pushback-frameworks-"));
  const write = (name, text) => fs.writeFileSync(join(folder, name), text);
  const links = {
    "pushback-env": root,
    vitest: join(root, "node_modules/vitest"),
    "@types/node": join(root, "node_modules/@types/node"),
  };
  for (const name of ["@mastra/core", "ai", "autoevals", "evalite", "langsmith", "promptfoo"]) {
    links[name] = join(installed, replaced[name] ?? name);
  }
  for (const [name, target] of Object.entries(links)) {
    const path = join(folder, "node_modules", name);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.symlinkSync(target, path, "junction");
  }
  fs.cpSync(new URL("project", import.meta.url), folder, { recursive: true });
  write("package.json", '{ "type": "module" }');
  for (const [title, code] of Object.entries(snippets)) write(title, code);

  /** Runs Node with none of the caller's keys or settings, and returns what it printed. */
  async function node(args, env = {}) {
    const offline = `--import=${pathToFileURL(join(folder, "offline.js"))}`;
    const { stdout } = await promisify(execFile)(join(recentNodeFolder(), "node"), args, {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, NODE_OPTIONS: offline, DO_NOT_TRACK: "1", ...env },
      timeout: 170_000,
    }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
    });
    return stdout;
  }
  const readJson = (name) => JSON.parse(fs.readFileSync(join(folder, name), "utf8"));

  return {
    folder,
    write,
    readJson,
    node,
    /** Runs an example, and gives the value that `expression` has at its end. */
    async valueAfter(title, expression, env) {
      const save = `(await import("node:fs")).writeFileSync("value.json", JSON.stringify(${expression}));`;
      write("probe.js", `${snippets[title]}\n${save}`);
      await node(["probe.js"], env);
      return readJson("value.json");
    },
    remove: () => fs.rmSync(folder, { recursive: true, force: true }),
  };
}

/** Each major release that is tested, and where it is installed. */
export const AI_SDKS = [
  [7, "ai"],
  [6, "promptfoo/node_modules/ai"],
];
