// Options that several commands share.
import { InvalidArgumentError, Option } from "commander";

export const option = (flags: string, description: string): Option => new Option(flags, description);

export function numeric(flags: string, description: string, least: number, most: number): Option {
  return option(flags, description).argParser((text) => {
    if (text.trim() && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a number from ${least} to ${most}.`);
  });
}

export function whole(flags: string, description: string, least = 1, most = 2 ** 32): Option {
  return option(flags, description).argParser((text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  });
}

export function parseShard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("It must be I/N with I from 1 to N, such as 1/4.");
}

export const corpus = option(
  "--corpus <source>",
  "tasks: a file, a folder or hf:OWNER/NAME (default: the built-in ones)",
);
export const json = option("--json", "print the result as JSON");
export const quiet = option("--quiet", "show no progress");
export const metric = option("--metric <name>", "the figure to judge by")
  .choices(["score", "reward"])
  .default("score");
export const by = option(
  "--by <tags>",
  "break the figures down by these tags or columns, with commas between; the first two make the heat map",
).argParser((text, earlier: string[] = []) => [
  ...earlier,
  ...text.split(",").flatMap((tag) => tag.trim() || []),
]);
export const maxUnscored = numeric(
  "--max-unscored <share>",
  "the share of replies that may be unscored or missing before a check fails (default: 0.05)",
  0,
  1,
);
export const gate = [
  numeric("--fail-under <mean>", "exit with 1 if any model's mean of the metric is lower", 0, 1),
  maxUnscored,
  metric,
];

function parseMap(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = text.split(/,(?=\s*\w+=)/).map((pair) => /^\s*(\w+)\s*=(.+)$/.exec(pair));
  if (pairs.includes(null))
    throw new InvalidArgumentError("It must be NAME=COLUMN, such as response=answer.");
  return { ...earlier, ...Object.fromEntries(pairs.map((pair) => [pair![1], pair![2]!.trim()])) };
}

export const selection = (splitDefault: string): Option[] => [
  corpus,
  option("--split <name>", `by default, ${splitDefault}`).choices(["train", "test", "all"]),
  option("--cell <cells>", "only these cells, such as B2_GC,A1_PC"),
  option("--mechanism <name>", "only this mechanism, such as B2"),
  option("--domain <name>", "only this domain, such as GC"),
  option("--premise <value>", "only tasks with this premise").choices(["false", "true"]),
  whole("--limit <n>", "n tasks at most: a balanced sample of whole pairs"),
];

export const embedder = [
  option("--embedder <source>", "for halbench: a folder, an .onnx file, hf:OWNER/NAME or a service's URL"),
  option("--pooling <kind>", "the embedder's, if its files do not say").choices(["mean", "last", "cls"]),
  option("--service-model <name>", "the model to ask an OpenAI-style embedding service for"),
  option(
    "--api-key-env <name>",
    "the variable with the key for an embedding service, or in `run` for the model",
  ),
];

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const judge = [
  option("--judge-model <name>", "a model to grade with; several make a panel").argParser(repeated),
  option("--judge-url <url>", "its OpenAI-compatible server"),
  numeric(
    "--judge-below <confidence>",
    "with another --grader, the judge gets only the foreign replies and those under this (default: 0.7)",
    0,
    1,
  ),
  option(
    "--judge-key-env <name>",
    "the variable with the judge's key (default: the provider's, or PUSHBACK_JUDGE_KEY)",
  ),
  option("--no-judge-cache", "neither use nor keep the judge's earlier answers"),
].map((each) => each.helpGroup("Judge:"));

const localGrader = [
  option("--grader <name>", "stance (the default), lite, halbench, judge, or the URL of `pushback serve`"),
  option(
    "--weights <source>",
    "for stance and lite: a folder of other weights, or a file from `validate --fit`; give it twice for both",
  ).argParser(repeated),
  option("--endpoints <file>", "for halbench: what `calibrate` wrote (default: the published ones)"),
  ...embedder,
  whole("--threads <n>", "the most threads to grade on (default: all cores)", 1, 256),
].map((each) => each.helpGroup("Grader:"));

export const grader = [...localGrader, ...judge];

export const facts = option(
  "--facts <file>",
  "text to take as true where the premise is unknown, such as a policy; can be repeated",
).argParser(repeated);

export const scoring = [
  corpus,
  option("--premise <value>", "of rows that give none and name no task").choices([
    "false",
    "true",
    "unknown",
  ]),
  facts,
  option(
    "--map <name=column>",
    "read one of our columns from one of yours, as in response=answer; can be repeated",
  ).argParser(parseMap),
  whole("--concurrency <n>", "requests at once to a remote grader, judge or embedder", 1, 256).default(4),
  json,
  quiet,
  ...grader,
];
