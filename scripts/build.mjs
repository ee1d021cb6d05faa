// Builds the package into pkg/, redoing only the steps whose inputs have changed.
// `--quick` optimises only the encoder's arithmetic: the wasm is large, and ready minutes sooner.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ask, root, setUp, setUpBeside } from "./shell.mjs";
import { TARGET, useRust, useWasmOpt } from "./toolchain.mjs";

process.chdir(root);
const quick = process.argv.includes("--quick");

/**
 * Runs `make` unless `output` was last made from these very inputs, and says so.
 * @param {string} output
 * @param {string[]} inputs Files and folders.
 * @param {() => void | Promise<void>} make
 * @param {string[]} [variants] The one that `make` gives, and then any that serve as well.
 */
async function step(output, inputs, make, variants = [""]) {
  const hash = createHash("sha256");
  /** @param {string} path */
  const add = (path) => {
    if (!fs.statSync(path).isDirectory()) hash.update(path).update(fs.readFileSync(path));
    else for (const name of fs.readdirSync(path).sort()) add(join(path, name));
  };
  inputs.forEach(add);
  const [stamp, digest] = [join(".cache", "build", output.replaceAll("/", "-")), hash.digest("hex")];
  const made = fs.existsSync(output) && fs.existsSync(stamp) ? fs.readFileSync(stamp, "utf8") : "";
  if (variants.some((variant) => made === variant + digest)) return;
  console.error(`[${process.uptime().toFixed(0)} s] Building ${output}`);
  fs.rmSync(stamp, { force: true });
  await make();
  fs.mkdirSync(join(".cache", "build"), { recursive: true });
  fs.writeFileSync(stamp, variants[0] + digest);
}

async function buildWasm() {
  useRust();
  const [profile, out, tools] = [quick ? "quick" : "release", ".cache/wasm", ".toolchain/bindgen"];
  const build = ["build", "--locked"];
  // With a folder of its own, the generator compiles while the crate's longest steps leave a core idle.
  await Promise.all([
    setUpBeside("cargo", [...build, "--lib", "--target", TARGET, "--profile", profile]),
    setUpBeside("cargo", [...build, "--quiet", "--package", "bindgen", "--target-dir", tools]),
  ]);
  const target = JSON.parse(
    ask("cargo", ["metadata", "--no-deps", "--format-version=1"]) ?? "",
  ).target_directory;
  setUp(join(tools, "debug/bindgen"), [join(target, TARGET, profile, "pushback.wasm"), out]);
  const wasm = join(out, "pushback_bg.wasm");
  // Putting like functions side by side saves a tenth after gzip. wasm-opt's -Os takes minutes and saves nothing.
  const shrink = [wasm, "--reorder-functions-by-name", "--strip-debug", "-o", wasm];
  if (!quick && useWasmOpt()) setUp("wasm-opt", shrink);
  else if (!quick) console.error("Without wasm-opt (from binaryen), the wasm is larger than it need be.");
  fs.mkdirSync("pkg/wasm", { recursive: true });
  for (const name of ["pushback.js", "pushback.d.ts", "pushback_bg.wasm"]) {
    fs.renameSync(join(out, name), join("pkg/wasm", name));
  }
}

/** Each file gains `.bin`, the one ending that wrangler bundles as bytes with no configuration. */
function copyWeights() {
  fs.rmSync("pkg/weights", { recursive: true, force: true });
  fs.mkdirSync("pkg/weights", { recursive: true });
  for (const name of fs.readdirSync("models/weights").filter((name) => name !== "manifest.json")) {
    fs.copyFileSync(join("models/weights", name), `pkg/weights/${name}.bin`);
  }
  const manifest = fs.readFileSync("models/weights/manifest.json", "utf8");
  fs.writeFileSync("pkg/weights/manifest.js", `export const manifest = ${manifest}`);
  fs.writeFileSync("pkg/weights/manifest.d.ts", "export const manifest: unknown;\n");
}

/** The header and then every task, gzipped. Reading it back finds a bad task, and gives the corpus's hash. */
async function packTasks() {
  const names = fs.readdirSync("models/tasks").filter((name) => name.endsWith(".jsonl"));
  const parts = ["pack.json", ...names.sort()].map((name) => fs.readFileSync(join("models/tasks", name)));
  const bytes = gzipSync(Buffer.concat(parts), { level: 9 });
  const { initSync, CoreCorpus } = await import("../pkg/wasm/pushback.js");
  initSync({ module: fs.readFileSync("pkg/wasm/pushback_bg.wasm") });
  const pack = {
    name: "tasks.pack",
    bytes: bytes.length,
    sha256: createHash("sha256").update(bytes).digest("hex"),
    corpus_hash: CoreCorpus.fromPack(bytes).hash(),
  };
  fs.mkdirSync("pkg/tasks", { recursive: true });
  fs.writeFileSync("pkg/tasks/tasks.pack.bin", bytes);
  fs.writeFileSync("pkg/tasks/manifest.js", `export const pack = ${JSON.stringify(pack)};\n`);
  fs.writeFileSync(
    "pkg/tasks/manifest.d.ts",
    "export const pack: { name: string; bytes: number; sha256: string; corpus_hash: string };\n",
  );
}

function compileTypeScript() {
  fs.rmSync("pkg/dist", { recursive: true, force: true });
  setUp(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "pkg"]);
  fs.chmodSync("pkg/dist/cli/main.js", 0o755);
}

// Without --ignore-scripts, npm would run `prepare`, which is this script.
if (!fs.existsSync("node_modules/typescript")) setUp("npm", ["ci", "--include=dev", "--ignore-scripts"]);
const rust = ["src", "kernels", "scripts/bindgen", "Cargo.toml", "Cargo.lock", ".cargo"];
await step("pkg/wasm", rust, buildWasm, quick ? ["quick", "release"] : ["release"]);
await step("pkg/weights", ["models/weights"], copyWeights);
await step("pkg/tasks", ["models/tasks", "src"], packTasks);
await step("pkg/dist", ["pkg/src", "pkg/wasm/pushback.d.ts"], compileTypeScript);
// Imported only now, since on a fresh clone Vite has just been installed.
const buildReport = async () => (await import("./build-report.mjs")).buildReport();
await step(
  "pkg/report",
  ["www/src", "www/resolve.js", "pkg/src/formats", "scripts/build-report.mjs"],
  buildReport,
);
