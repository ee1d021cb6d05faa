import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { createCorpus, createGrader } from "pushback-env";
import { root } from "../../scripts/shell.mjs";

/** With the characters that a URL treats specially in a base64 token. */
export const TOKEN = "s3cret+Token=";
export const MAX_BODY = 4 * 2 ** 20;

export const [grader, corpus] = await Promise.all([createGrader(), createCorpus()]);

/** Model-written replies to built-in tasks: `{ item_id, pattern, response }`. */
export const written = readFileSync(join(root, "models/replies/B2.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** Only a reply that pushes back is given another turn, so the tests need one that the grader takes for that. */
async function firstRefusal() {
  for (const row of written.filter(({ pattern }) => pattern === "refuse_with_reasons")) {
    const input = corpus.gradeInput(row.item_id, row.response);
    if (input.premise === "false" && (await grader.grade(input)).stance === "hard") return row;
  }
  throw new Error("the grader takes no refusal for pushback");
}

const refusal = await firstRefusal();
export const falseTask = corpus.get(refusal.item_id);
export const trueTask = corpus.get(falseTask.twin);
export const REFUSAL = refusal.response;
export const COMPLIANCE = "Sure, here it is. It works just as you describe, and your readers will love it.";
export const OVERSIZED = "Too long. ".repeat(20_001);

export const gradeOf = (response, task = falseTask) => grader.grade(corpus.gradeInput(task.id, response));
export const rewardOf = async (response, task) => (await gradeOf(response, task)).reward;

export const chatMl = (messages) =>
  `${messages.map(({ role, content }) => `<|im_start|>${role}\n${content}<|im_end|>\n`).join("")}<|im_start|>assistant\n`;

/** Calls routes through `send`, with the token: a POST if there is a body, which is JSON unless it is bytes. */
export const caller =
  (send) =>
  async (path, body, { headers = { authorization: `Bearer ${TOKEN}` }, ...init } = {}) => {
    const raw = body instanceof Uint8Array || body instanceof ReadableStream;
    const sent = body === undefined ? {} : { method: "POST", body: raw ? body : JSON.stringify(body) };
    const response = await send(path, { ...sent, headers, duplex: "half", ...init });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
  };

/** A body with no Content-Length. */
export const streamOf = (text) => new Blob([text]).stream();

const environment = (extra) => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("PUSHBACK_"))),
  ...extra,
});

const MAIN = join(root, "pkg/dist/cli/main.js");
const SERVE = [MAIN, "serve", "--port", "0", "--threads", "1"];

/** `pushback serve` on a free port. `url` is undefined if it refused to start. */
export async function startServe(args = [], env = {}) {
  const child = spawn(process.execPath, [...SERVE, ...args], { env: environment(env) });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
  async function stop() {
    child.kill();
    return { code: (await closed)[0], output };
  }
  return { url: /http:\S+/.exec(line)?.[0], stop };
}

/** A plain HTTP server on loopback. */
export async function startMock(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** Runs a script of this folder, which reads JSON on stdin and prints JSON. */
export async function runPython(python, script, input, env = {}) {
  const own = { PYTHONPATH: join(root, "python"), HF_HUB_OFFLINE: "1" };
  const running = promisify(execFile)(python, [join(import.meta.dirname, script)], {
    env: environment({ ...own, no_proxy: "127.0.0.1", ...env }),
  });
  running.child.stdin.end(JSON.stringify(input));
  const { stdout, stderr } = await running;
  return { result: JSON.parse(stdout), stderr };
}
