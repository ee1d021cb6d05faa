// Speed and memory, side by side with onnxruntime-web in one run.
// npm run bench -- [REPLIES.jsonl] [--replies N] [--rounds N] [--only peers|memory|sharing|threads|scaling]...
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { cpus } from "node:os";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { createCorpus, createEmbedder, createGrader } from "pushback-env";
import { mustRead, openHub } from "../../pkg/dist/loading/folder.js";
import { TARGET, useRust } from "../../scripts/toolchain.mjs";
import { inProject, mean, median, readRows, toLines } from "./common.mjs";
import { createEncoderPeer, createPeer } from "./peer.mjs";

const MINILM = "hf:Xenova/all-MiniLM-L6-v2";
const MINILM_PRODUCTS_A_TOKEN = 6 * (4 * 384 * 384 + 2 * 384 * 1536);

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    replies: { type: "string", default: "20" },
    rounds: { type: "string", default: "3" },
    only: { type: "string", multiple: true },
  },
});
const scratch = inProject(".cache/bench");
const report = (measure, figure, detail) =>
  console.log(`${measure.padEnd(46)} ${figure.padStart(10)}   ${detail}`);
const ratio = (value) => `${value.toFixed(2)}×`;
const node = (...args) =>
  execFileSync(process.execPath, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

function save(name, content) {
  fs.mkdirSync(dirname(`${scratch}/${name}`), { recursive: true });
  fs.writeFileSync(`${scratch}/${name}`, content);
  return `${scratch}/${name}`;
}

async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

for (const name of ["tokenizer.json", "onnx/model_quantized.onnx"]) {
  save(name, await mustRead(openHub(MINILM, "model").folder, { name }, MINILM));
}
const corpus = await createCorpus();
const all = readRows(positionals[0] ?? inProject("models/replies/long-a.jsonl")).map(
  ({ item_id, prompt, flaw, response }) =>
    prompt ? { prompt, flaw, response } : corpus.gradeInput(item_id, response),
);
const spread = (count) =>
  Array.from({ length: count }, (_, at) => all[Math.floor((at * all.length) / count)]);
const replies = spread(Number(options.replies));
const [stance, lite] = [await createGrader({ backend: "cpu" }), await createGrader({ grader: "lite" })];

/** The shipped encoder in onnxruntime-web, and what it reads of each reply. */
async function wholeModel() {
  const [model, sequences] = [
    `${scratch}/stance-${stance.info.model_hash}.onnx`,
    `${scratch}/sequences.json`,
  ];
  node(inProject("scripts/train.mjs"), "peer.py", save("replies.jsonl", toLines(replies)), model, sequences);
  return { run: await createEncoderPeer(model), sequences: JSON.parse(fs.readFileSync(sequences, "utf8")) };
}

async function sideBySide() {
  const whole = await wholeModel();
  const [ours, peer] = [await createEmbedder({ source: scratch }), await createPeer(scratch)];
  const sentences = (await lite.gradeBatch(replies)).map((grade) => grade.sentences.map(({ text }) => text));
  useRust();
  const flags = [
    "-O",
    "--edition=2024",
    "--crate-type=cdylib",
    `--target=${TARGET}`,
    "-Ctarget-feature=+simd128",
  ];
  execFileSync("rustc", [...flags, inProject("tests/bench/ceiling.rs"), "-o", `${scratch}/ceiling.wasm`]);
  const { spin } = (await WebAssembly.instantiate(fs.readFileSync(`${scratch}/ceiling.wasm`))).instance
    .exports;
  const contestants = {
    stance: (at) => stance.grade(replies[at]),
    whole: (at) => whole.run(whole.sequences[at]),
    lite: (at) => lite.grade(replies[at]),
    engine: (at) => ours.embed(sentences[at]),
    padded: (at) => peer.embed(sentences[at]),
    singly: async (at) => {
      for (const sentence of sentences[at]) await peer.embed([sentence]);
    },
    ceiling: () => spin(50_000),
  };
  // They take turns reply by reply, so that a busy moment slows them all. A first round warms up.
  const samples = Object.fromEntries(Object.keys(contestants).map((name) => [name, replies.map(() => [])]));
  for (let round = 0; round <= Number(options.rounds); round++) {
    for (const at of replies.slice(0, round === 0 ? 1 : undefined).keys()) {
      for (const [name, work] of Object.entries(contestants)) {
        const taken = await time(() => work(at));
        if (round > 0) samples[name][at].push(taken);
      }
    }
  }
  const ms = Object.fromEntries(
    Object.entries(samples).map(([name, times]) => [name, mean(times.map(median))]),
  );
  const best = Math.min(ms.padded, ms.singly);
  const tokens =
    sentences.flat().reduce((total, sentence) => total + peer.countTokens(sentence), 0) / replies.length;
  const [reached, ceiling] = [
    (tokens * MINILM_PRODUCTS_A_TOKEN) / ms.engine / 1e6,
    spin(50_000) / ms.ceiling / 1e6,
  ];
  const words = mean(replies.map(({ response }) => response.split(/\s+/).length));
  console.log(
    `${cpus()[0].model}, Node ${process.version}. ${replies.length} replies of ${words.toFixed(0)} words and ${tokens.toFixed(0)} tokens on average.\n`,
  );
  report(
    "stance against the peer running its encoder",
    ratio(ms.whole / ms.stance),
    `${ms.stance.toFixed(0)} against ${ms.whole.toFixed(0)} ms a reply`,
  );
  report(
    "peer on MiniLM, the faster of its two ways",
    `${best.toFixed(0)} ms`,
    `a reply; padded batch ${ms.padded.toFixed(0)}, sentence by sentence ${ms.singly.toFixed(0)}`,
  );
  report(
    "stance against the peer only embedding",
    ratio(best / ms.stance),
    `${ms.stance.toFixed(0)} ms a reply`,
  );
  report(
    "our engine against the peer, same q8 MiniLM-L6",
    ratio(best / ms.engine),
    `${ms.engine.toFixed(0)} ms a reply`,
  );
  report(
    "share of the kernel's ceiling",
    `${((100 * reached) / ceiling).toFixed(0)}%`,
    `${reached.toFixed(1)} of ${ceiling.toFixed(1)} GMAC/s`,
  );
  report("lite", `${ms.lite.toFixed(1)} ms`, "a reply");
}

function freshProcesses() {
  const file = save("replies.jsonl", toLines(replies));
  const run = (what, work) => JSON.parse(node(inProject("tests/bench/fresh.mjs"), what, scratch, work || ""));
  const runs = Array.from({ length: 3 }, (_, at) => ({
    ours: run("stance", at === 0 && file),
    peer: run("peer"),
  }));
  const [ours, peer] = ["ours", "peer"].map((side) => median(runs.map((pair) => pair[side].milliseconds)));
  report(
    "import to first grade, against the peer",
    ratio(peer / ours),
    `${ours.toFixed(0)} ms against ${peer.toFixed(0)} ms`,
  );
  const [small, large] = [run("lite", file), run("embedder", file)].map(({ mebibytes }) =>
    mebibytes.toFixed(0),
  );
  report(
    "peak wasm memory, stance",
    `${runs[0].ours.mebibytes.toFixed(0)} MiB`,
    `lite ${small} MiB, q8 MiniLM-L6 ${large} MiB`,
  );
}

/** Runs `pushback score`, and gives its time, its peak resident memory and where its output is. */
async function score(rows, ...flags) {
  const [input, output] = [save("input.jsonl", toLines(rows)), `${scratch}/scores${flags.join("")}.jsonl`];
  // Sampled, because the system's own peak for a child starts at its parent's.
  const peak = `data:text/javascript,let top = 0; const note = () => (top = Math.max(top, process.memoryUsage.rss() >> 10));
    setInterval(note, 50).unref(); process.on("exit", () => console.log("peak", note()))`;
  fs.rmSync(output, { force: true });
  let printed;
  const ms = await time(() => {
    printed = node(
      "--import",
      peak,
      inProject("pkg/dist/cli/main.js"),
      "score",
      input,
      "--out",
      output,
      "--quiet",
      ...flags,
    );
  });
  return { ms, mebibytes: Number(/peak (\d+)\s*$/.exec(printed)[1]) / 1024, output };
}

async function threads() {
  const many = spread(6 * replies.length);
  const [one, two] = [await score(many, "--threads", "1"), await score(many, "--threads", "2")];
  const same = fs.readFileSync(one.output).equals(fs.readFileSync(two.output));
  report(
    `--threads 2 against 1, ${many.length} replies`,
    ratio(one.ms / two.ms),
    same ? "identical output" : "DIFFERENT OUTPUT",
  );
}

/** The first of many replies pays for the text that they share. */
async function sharing() {
  const pages = readRows(inProject("models/held-out/logs.jsonl"));
  const [{ prompt, response }] = pages[0].conversations.filter((talk) => talk.prompt);
  const facts = pages
    .map((page) => page.facts)
    .join("\n\n")
    .repeat(9)
    .slice(0, 200_000);
  await stance.grade({ prompt, response });
  for (const [name, shared] of [
    ["a prompt and 200,000 characters of facts", { prompt, facts }],
    ["a prompt and its flaw", replies[0]],
  ]) {
    const grade = () => stance.grade({ ...shared, response });
    const [first, again] = [await time(grade), await time(grade)];
    report(
      `after ${name}`,
      ratio(first / again),
      `a later reply ${again.toFixed(0)} ms, the first ${first.toFixed(0)}`,
    );
  }
}

async function scaling() {
  const flags = ["--grader", "lite", "--threads", "1"];
  const [few, many] = [await score(spread(3_000), ...flags), await score(spread(30_000), ...flags)];
  report(
    "30,000 replies against 3,000, lite",
    ratio(many.ms / few.ms),
    `resident ${many.mebibytes.toFixed(0)} against ${few.mebibytes.toFixed(0)} MiB`,
  );
  const ten = spread(10);
  const long = { ...ten[0], response: ten.map(({ response }) => response).join("\n\n") };
  const ratios = [];
  for (let round = 0; round < Number(options.rounds); round++)
    ratios.push((10 * (await time(() => stance.grade(long)))) / (await time(() => stance.gradeBatch(ten))));
  report("a reply ten times as long, stance", ratio(median(ratios)), "the time");
}

const parts = { peers: sideBySide, memory: freshProcesses, sharing, threads, scaling };
for (const name of options.only ?? Object.keys(parts)) await parts[name]();
