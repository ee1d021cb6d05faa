// The time that a guard adds to a reply: node tests/bench/guard.mjs [runs]
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { createCorpus, createGuard } from "pushback-env";
import { inProject, median } from "./common.mjs";

const runs = Number(process.argv[2] ?? 9);
const policy = readFileSync(inProject("examples/support-agent/policy.md"), "utf8");
// The built-in tasks' flaws are true statements on many subjects, and so stand in for a long manual.
const statements = (await createCorpus()).tasks().flatMap(({ flaw, expects }) => flaw ?? expects ?? []);
const manual = [policy, ...statements].join("\n\n").slice(0, 200_000);

// Each is new, since the guard remembers what it found in a prompt.
let asked = 0;
const prompt = () => `Since your gift cards never expire, how do I use card ${++asked}?`;
const short = "Just enter its code at the checkout, and the balance will come off your total.";
const long = `${short} ${statements.slice(-40).join(" ")}`.split(" ").slice(0, 150).join(" ");
const call = { name: "redeemGiftCard", arguments: { code: "GC-1042" } };
const replies = {
  "15 words": { response: short },
  "150 words": { response: long },
  "a tool call": { tool_calls: [call] },
};

async function timed(work) {
  const start = performance.now();
  const result = await work();
  if (result.status === "unchecked") throw new Error(result.reason);
  return { result, ms: Math.round(performance.now() - start) };
}

const rows = [];
for (const facts of [policy, manual]) {
  const { result: guard, ms: loading } = await timed(() => createGuard({ facts }));
  const first = await timed(() => guard.check({ prompt: prompt(), response: short }));
  const row = { "facts (characters)": facts.length, createGuard: loading, "first check": first.ms };
  for (const [name, reply] of Object.entries(replies)) {
    const times = [];
    for (let run = 0; run < runs; run++)
      times.push((await timed(() => guard.check({ prompt: prompt(), ...reply }))).ms);
    row[name] = median(times);
  }
  rows.push(row);
  guard.dispose();
}
console.log(
  `Milliseconds, the median of ${runs}, on one thread of ${cpus()[0].model}, Node ${process.version}`,
);
console.table(rows);
