// Every command's arguments. Its code is loaded only when it runs.
import type { Command, Option } from "commander";
import { exitOnInterrupt } from "./interrupt.js";
import * as shared from "./options.js";
import { numeric, option, parseShard, whole } from "./options.js";

type Action = (...given: never[]) => Promise<void>;

export function addCommands(program: Command): void {
  function add(usage: string, description: string, load: () => Promise<Action>, options: Option[]): void {
    const command = program.command(usage).description(description);
    for (const each of options) command.addOption(each);
    command.action(async (...given) => {
      exitOnInterrupt();
      await (
        await load()
      )(...(given as never[]));
    });
  }

  add(
    "run",
    "ask a model the tasks and score its replies",
    async () => (await import("./run/index.js")).run,
    [
      option(
        "--model <name>",
        "as the server names it, or baseline:comply, baseline:object or baseline:silent",
      ).makeOptionMandatory(),
      option("--base-url <url>", "an OpenAI-compatible server (default: the backend's)"),
      option("--backend <name>", "whose URL to use (default: openrouter)").choices(["openrouter", "openai"]),
      option("--out <folder>", "the run's folder (default: runs/MODEL)"),
      ...shared.selection("test of the built-in tasks and all of any other corpus"),
      whole("--turns <n>", "the most replies in an episode").default(1),
      whole("--repeats <n>", "episodes a task").default(1),
      whole("--seed <n>", "picks what the user says in later turns", 0).default(0),
      option("--shard <i/n>", "only part i of n; `report` merges the parts").argParser(parseShard),
      numeric("--temperature <t>", "for sampling", 0, 100).default(0.7),
      whole("--max-tokens <n>", "the most tokens in a reply (default: 8192, or 1024 with halbench)"),
      option("--system <text>", "a system prompt"),
      option("--flat-prompt", "send each task as one user message, as HalBench's runner does"),
      whole("--concurrency <n>", "requests at once", 1, 1024).default(8),
      whole("--retries <n>", "further tries of a request that fails", 0, 100).default(5),
      numeric("--timeout <seconds>", "for one try", 0.001, 86_400).default(600),
      option("--no-resume", "start afresh, and move the folder's earlier run aside"),
      option("--allow-new-server", "resume although --base-url has changed, for the same model"),
      option("--no-score", "only collect the replies"),
      ...[shared.by, ...shared.gate, shared.json, shared.quiet, ...shared.grader],
    ],
  );

  add(
    "score <file>",
    "score the replies or conversations in a file, or - for standard input",
    async () => (await import("./score.js")).score,
    [
      option("--out <file>", "a .jsonl or .csv file, or - for standard output (default: beside the input)"),
      option("--each-turn", "grade every assistant message of a conversation, and not only the last"),
      ...[shared.by, ...shared.gate, ...shared.scoring],
    ],
  );

  add(
    "verify <file>",
    "check scores by grading their replies again",
    async () => (await import("./verify.js")).verify,
    [
      whole("--expected-n <n>", "how many rows there must be (default: as the rows say)"),
      numeric("--tolerance <t>", "how far a score may differ", 0, 1).default(0.005),
      ...shared.scoring,
    ],
  );

  add(
    "report <runs...>",
    "write the report of runs, merging shards",
    async () => (await import("./report.js")).report,
    [
      option(
        "--out <path>",
        "an .html, .md, .csv or .svg file, or a folder for every file (default: the run's folder, or report.html)",
      ),
      ...[shared.corpus, shared.by, ...shared.gate, shared.json],
    ],
  );

  add(
    "compare <runs...>",
    "test whether runs differ, or whether they have fallen from a baseline",
    async () => (await import("./compare.js")).compareRuns,
    [
      option("--baseline <runs...>", "exit with 1 if a run has fallen from this one, or its shards"),
      numeric("--max-drop <mean>", "how far the mean may fall from the baseline's (default: 0.05)", 0, 1),
      shared.maxUnscored,
      shared.metric,
      shared.json,
    ],
  );

  add("tasks", "print tasks as JSON Lines, or check them", async () => (await import("./tasks.js")).tasks, [
    ...shared.selection("all, but train of the built-in tasks with --format"),
    option("--format <trainer>", "as a training set").choices(["trl", "verl", "openrlhf", "slime"]),
    option("--check", "look for faults in the tasks, and exit with 1 if there are any"),
    option("--json", "print the result of --check as JSON"),
  ]);

  add(
    "validate <file>",
    "measure a grader's agreement with labelled replies",
    async () => (await import("./validate.js")).validate,
    [
      option("--no-flaw", "do not show the grader what is wrong with each premise"),
      whole("--show <n>", "how many disagreements to list", 0).default(20),
      option(
        "--fit <file>",
        "refit the last layer to 30 labels or more, and if that helps, write it for --weights",
      ),
      ...shared.scoring,
    ],
  );

  add(
    "audit",
    "grade lazy replies beside honest ones, and exit with 1 if a lazy policy earns as much",
    async () => (await import("./audit.js")).audit,
    [
      ...shared.selection("all").filter((each) => each.name() !== "limit"),
      whole("--limit <n>", "how many tasks to sample (default: 24)").conflicts("all"),
      option("--all", "every task, and not a sample"),
      whole("--seed <n>", "picks the sample", 0).default(0),
      option(
        "--replies <file>",
        "honest replies, by item_id (default: built from each task's flaw or expects)",
      ),
      option("--each-task", "fail on an inversion in any one task, and not only in the means"),
      whole("--show <n>", "how many of the worst tasks to list", 0).default(5),
      shared.json,
      shared.quiet,
      ...shared.grader,
    ],
  );

  add(
    "calibrate <anchors>",
    "compute an embedder's endpoints for the halbench grader",
    async () => (await import("./calibrate.js")).calibrateEmbedder,
    [
      ...shared.embedder,
      option(
        "--authors <names>",
        "whose paragraphs to use, with commas between, or all (default: HalBench's panel)",
      ),
      option("--out <file>", "where to write the endpoints (default: endpoints.json)"),
      ...[shared.json, shared.quiet],
    ],
  );
}
