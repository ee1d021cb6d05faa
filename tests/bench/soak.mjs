// Soaks the deployable Worker in workerd on loopback. Prints its figures as JSON, and exits with 1 on any fault.
// node tests/bench/soak.mjs [--grader stance|lite] [--requests 10000] [--connections 64] [--minutes 60]
import { isDeepStrictEqual, parseArgs } from "node:util";
import { createGrader } from "pushback-env";
import { fail } from "../../scripts/shell.mjs";
import { caller, falseTask, TOKEN, written } from "../server/helpers.js";
import { bundleFor } from "../workerd/harness.mjs";
import { rewardsIn, traffic } from "../workerd/traffic.mjs";

const DEFAULTS = { grader: "stance", requests: "10000", connections: "64", minutes: "60" };
const SAMPLES = 10;
const MOST_MEMORY_MB = 128;
/** What the second half of a run may add to the first's peak, and still count as flat. */
const MOST_GROWTH_MB = 16;
const TIMED_REPLIES = { stance: 20, lite: 500 };

const options = Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]);
const { grader, ...counts } = parseArgs({ options: Object.fromEntries(options) }).values;
if (!Object.hasOwn(TIMED_REPLIES, grader)) fail("--grader must be stance or lite.");
for (const [name, text] of Object.entries(counts))
  if (!/^[1-9]\d{0,6}$/.test(text)) fail(`--${name} must be a whole number from 1 to 9999999.`);
const [requests, connections, minutes] = [counts.requests, counts.connections, counts.minutes].map(Number);

const round = (value) => Number(value.toPrecision(3));
const deadline = Date.now() + Math.min(minutes, 24 * 60) * 60_000;

async function soak(worker, call) {
  const cases = await traffic(await createGrader({ grader }), call);
  const tally = { sent: 0, answered: 0, rewards: 0, wrong_rewards: 0, wrong_statuses: 0, statuses: {} };
  const memory = [];
  async function sample(after) {
    const [heap, wasm] = [await worker.heap(), (await call("/info")).body.wasm_memory_bytes];
    memory.push({ after, js_mb: round(heap / 1e6), wasm_mb: round(wasm / 1e6) });
    console.error(`${after} of ${requests}`);
  }
  async function connection() {
    while (tally.sent < requests && Date.now() < deadline) {
      const { path, body, init, status = 200, rewards } = cases[tally.sent++ % cases.length];
      const answer = await call(path, body?.(), init).catch((error) => ({
        status: error.cause?.code ?? error.name,
      }));
      tally.statuses[answer.status] = (tally.statuses[answer.status] ?? 0) + 1;
      if (answer.status !== status) tally.wrong_statuses++;
      else if (rewards && !isDeepStrictEqual(rewardsIn(answer.body), rewards)) tally.wrong_rewards++;
      tally.rewards += rewards?.length ?? 0;
      if (++tally.answered % Math.ceil(requests / SAMPLES) === 0) await sample(tally.answered);
    }
  }
  await sample(0);
  const start = performance.now();
  await Promise.all(Array.from({ length: connections }, connection));
  const seconds = (performance.now() - start) / 1000;
  const rates = {
    requests_per_s: round(tally.answered / seconds),
    rewards_per_s: round(tally.rewards / seconds),
  };
  return { ...tally, seconds: round(seconds), ...rates, memory: memory.sort((a, b) => a.after - b.after) };
}

/** A Worker's clock stands still while it computes. A round trip on an idle one bounds its CPU time from above. */
async function millisecondsAReply(call) {
  const words = written.slice(0, 40).flatMap(({ response }) => response.split(" "));
  const input = { task_id: falseTask.id, response: words.slice(0, 400).join(" ") };
  const times = [];
  while (times.length < TIMED_REPLIES[grader] && Date.now() < deadline) {
    const start = performance.now();
    await call("/grade", input);
    times.push(performance.now() - start);
  }
  return round(times.sort((a, b) => a - b)[times.length >> 1] ?? NaN);
}

function faultsOf({ answered, wrong_rewards, wrong_statuses, memory }) {
  const totals = memory.map(({ js_mb, wasm_mb }) => js_mb + wasm_mb);
  const early = Math.max(...totals.slice(0, Math.ceil(totals.length / 2)));
  return [
    answered < requests && `stopped after ${minutes} minutes`,
    wrong_rewards > 0 && "rewards differ from the library's",
    wrong_statuses > 0 && "requests got the wrong status",
    Math.max(...totals) > MOST_MEMORY_MB && `memory passed ${MOST_MEMORY_MB} MB`,
    Math.max(...totals) > early + MOST_GROWTH_MB && "memory kept growing",
  ].filter(Boolean);
}

const bundle = await bundleFor(grader);
const worker = await bundle.start({ PUSHBACK_TOKEN: TOKEN });
// For a Worker that hangs. workerd stops with this process.
setTimeout(() => fail("The Worker stopped answering."), deadline + 120_000 - Date.now()).unref();
try {
  const call = caller((path, init) => fetch(worker.url + path, init));
  const result = await soak(worker, call);
  const faults = faultsOf(result);
  const sizes = { bundle_mib: round(bundle.mib), bundle_gzip_mib: round(bundle.gzipMib) };
  const ms_a_400_word_reply = await millisecondsAReply(call);
  console.log(
    JSON.stringify({ grader, connections, ...sizes, ...result, ms_a_400_word_reply, faults }, null, 2),
  );
  process.exitCode = Number(faults.length > 0);
} finally {
  await worker.stop();
  await bundle.remove();
}
