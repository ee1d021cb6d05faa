import { type Corpus, createCorpus, summarize } from "pushback-env";
import { messageOf } from "../ui/parts.js";
import type { NamedRows } from "./model.js";

const MOST_MEGABYTES = 400;
const LINES_A_TURN = 500;
export const MOST_RUNS = 64;

interface Line {
  place: string;
  row: Record<string, unknown>;
}

function parse(text: string, place: string): Line {
  let row: unknown;
  try {
    row = JSON.parse(text);
  } catch {
    throw new Error(`${place}: this is not valid JSON. A scores file has one JSON object on each line.`);
  }
  if (typeof row !== "object" || row === null || Array.isArray(row))
    throw new Error(`${place}: this is not an object. A scores file has one JSON object on each line.`);
  return { place, row: row as Line["row"] };
}

async function linesOf(file: File): Promise<Line[]> {
  if (file.size > MOST_MEGABYTES * 1e6) throw new Error(`${file.name} is larger than ${MOST_MEGABYTES} MB.`);
  const whole = await file
    .arrayBuffer()
    .then((bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes))
    .catch(() => Promise.reject(new Error(`${file.name} cannot be read as UTF-8 text.`)));
  const lines: Line[] = [];
  for (const [at, text] of whole.split("\n").entries()) {
    if (text.trim()) lines.push(parse(text, `${file.name}:${at + 1}`));
    if ((at + 1) % LINES_A_TURN === 0) await new Promise((resume) => setTimeout(resume));
  }
  if (lines.length === 0) throw new Error(`${file.name} has no rows.`);
  return lines;
}

/** The library decides what a valid run is. Halving finds the first line that makes this one invalid. */
async function check(lines: Line[]): Promise<void> {
  const faultIn = (length: number): Promise<string> =>
    summarize(lines.slice(0, length).map(({ row }) => row)).then(() => "", messageOf);
  if (!(await faultIn(lines.length))) return;
  let [sound, faulty] = [0, lines.length];
  while (faulty - sound > 1) {
    const middle = (sound + faulty) >> 1;
    if (await faultIn(middle)) faulty = middle;
    else sound = middle;
  }
  throw new Error(`${lines[sound]!.place}: ${(await faultIn(faulty)).replace(/^row \d+: /, "")}`);
}

/** A run for each model in a scores file, or the corpus in a file of tasks. */
export async function readFile(file: File): Promise<NamedRows[] | Corpus> {
  const lines = await linesOf(file);
  const first = lines[0]!.row;
  if (
    ("messages" in first || "prompt" in first) &&
    !["score", "response", "response_text"].some((key) => key in first)
  )
    return createCorpus(
      lines.map(({ row }) => row),
      lines.map(({ place }) => place),
    );
  const byModel = new Map<string, Line[]>();
  for (const line of lines) {
    const { model } = line.row;
    const name = typeof model === "string" && model ? model : file.name;
    if (!byModel.has(name)) byModel.set(name, []);
    byModel.get(name)!.push(line);
  }
  if (byModel.size > MOST_RUNS) throw new Error(`${file.name} names more than ${MOST_RUNS} models.`);
  for (const own of byModel.values()) await check(own);
  return [...byModel].map(([name, own]) => ({ name, rows: own.map(({ row }) => row) }));
}
