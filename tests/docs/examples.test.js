// Every fenced block of the shipped pages is run here, run by a test that asks for it by title, or marked `dry-run`.
import { dirname } from "node:path";
import { Command } from "commander";
import { createHandler } from "pushback-env/server";
import { expect, test } from "vitest";
import { addCommands } from "../../pkg/dist/cli/commands.js";
import { addServe } from "../../pkg/dist/cli/serve.js";
import { blocksOf, commandsIn } from "../examples.js";
import { filesAt, manifest, pages, read } from "./pages.js";
import { LANGUAGES, openReader } from "./reader.js";

const otherTests = filesAt("tests")
  .filter((path) => path.endsWith(".js") && !path.startsWith("tests/docs/"))
  .map((path) => ({ folder: dirname(path), source: read(path) }));

/** The titles that are quoted in a folder of tests that reads this page. */
function runElsewhere(page, title) {
  const readers = otherTests.filter(({ source }) => source.includes(`examplesOf("${page}")`));
  return otherTests.some(
    ({ folder, source }) => readers.some((each) => each.folder === folder) && source.includes(`"${title}"`),
  );
}

/** These would rebuild the checkout under the tests, so they need no mark. */
const onlyNpm = ({ code }) => /^(npm .*\n)+$/.test(code);

function treatmentOf(page, block, later) {
  const runnable = block.language in LANGUAGES;
  if (runnable && (block.dryRun || onlyNpm(block))) return "dry-run";
  if (block.title && runElsewhere(page, block.title)) return "elsewhere";
  if (runnable) return "run";
  const used = block.title && later.some(({ code, dryRun }) => !dryRun && code.includes(block.title));
  return used ? "file" : undefined;
}

/** Parses a command line with the real options, and does not act on it. */
function parseCommand(line) {
  const program = new Command().exitOverride().configureOutput({ outputError() {} });
  addCommands(program);
  addServe(program);
  for (const command of program.commands) command.action(() => {});
  program.parse(line.replace(/ +#.*/, "").split(/ +/), { from: "user" });
}

async function checkWithoutRunning(reader, block) {
  await reader.parse(block);
  commandsIn(block.code).forEach(parseCommand);
  for (const [, name] of block.code.matchAll(/^npm (?:run )?(\S+)/gm))
    expect(["ci", "install", "pack", ...Object.keys(manifest.scripts)], block.place).toContain(name);
  for (const [, name] of block.code.matchAll(/(?:from pushback_client import |function\.name=)(\w+)/g))
    expect(read("python/pushback_client.py"), block.place).toMatch(
      new RegExp(`^(def|class) ${name}\\b`, "m"),
    );
  for (const [, names, entry] of block.code.matchAll(/^import \{ (.+) \} from "(pushback-env.*)"/gm))
    expect(Object.keys(await import(entry)), block.place).toEqual(expect.arrayContaining(names.split(", ")));
  for (const [, route] of block.code.matchAll(/\$PUSHBACK_URL(\/\w+)/g)) {
    const handler = createHandler({ grader: "lite", public: true });
    const { paths } = await (await handler.fetch(new Request("http://localhost/openapi.json"))).json();
    expect(Object.keys(paths), block.place).toContain(route);
  }
}

test.each(pages.filter((page) => blocksOf(page).length))("the examples of %s work", async (page) => {
  const [blocks, reader] = [blocksOf(page), await openReader()];
  for (const [index, block] of blocks.entries()) {
    const treatment = treatmentOf(page, block, blocks.slice(index + 1));
    expect(treatment, `${block.place} is run by nothing`).toBeDefined();
    if (treatment === "file") reader.write(block.title, block.code);
    if (treatment === "dry-run") await checkWithoutRunning(reader, block);
    if (treatment !== "run") continue;
    const output = await reader.run(block);
    for (const [, shown] of block.code.matchAll(/(?:\/\/|#) => (.+)/g))
      expect(output, block.place).toContain(shown);
  }
});

test("a block that nothing runs has no treatment", () => {
  const data = { language: "json", title: "a.json", code: "{}\n" };
  const user = { language: "sh", code: "pushback score a.json\n" };
  expect(treatmentOf("README.md", data, [user])).toBe("file");
  expect(treatmentOf("README.md", data, [{ ...user, dryRun: true }])).toBeUndefined();
  expect(treatmentOf("docs/frameworks.md", { ...data, language: "yaml" }, [])).toBeUndefined();
  expect(treatmentOf("README.md", { language: "ts", code: "let a;\n", dryRun: true }, [])).toBeUndefined();
});

test("a broken example fails, run or not", async () => {
  const reader = await openReader();
  const block = (language, code) => ({ place: "page.md:1", language, code });
  await expect(reader.run(block("sh", "false | cat\ntrue"))).rejects.toThrow("page.md:1 exited with 1");
  await expect(checkWithoutRunning(reader, block("js", "const = 1;"))).rejects.toThrow("SyntaxError");
  await expect(checkWithoutRunning(reader, block("sh", "pushback tasks --chek"))).rejects.toThrow("--chek");
});
