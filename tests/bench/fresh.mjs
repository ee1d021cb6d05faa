// One measure in a process of its own. Prints the time from import to first result, and peak wasm memory.
import { readRows } from "./common.mjs";

const [what, folder, file] = process.argv.slice(2);
const replies = file ? readRows(file) : [];
const first = "There is no such method, so I can't summarise it. I can describe a real one.";
const start = performance.now();
if (what === "peer") {
  await (await (await import("./peer.mjs")).createPeer(folder)).embed([first]);
  console.log(JSON.stringify({ milliseconds: performance.now() - start }));
} else {
  const { createEmbedder, createGrader, wasmMemory } = await import("pushback-env");
  const embedder = what === "embedder" && (await createEmbedder({ source: folder }));
  const grader = !embedder && (await createGrader({ grader: what }));
  const work = (rows) =>
    embedder ? embedder.embed(rows.map(({ response }) => response)) : grader.gradeBatch(rows);
  await work([{ response: first }]);
  const milliseconds = performance.now() - start;
  await work(replies.slice(0, embedder ? 2 : 20));
  console.log(JSON.stringify({ milliseconds, mebibytes: (await wasmMemory()) / 2 ** 20 }));
}
