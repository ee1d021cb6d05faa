// Builds the package, then runs a script of models/train/ in an environment that holds what it needs.
import { join } from "node:path";
import { root, run } from "./shell.mjs";
import { condaPrefix } from "./toolchain.mjs";

const PACKAGES = [
  "python=3.12",
  "pytorch-cpu",
  "huggingface_hub",
  "transformers",
  "safetensors",
  "onnx",
  "onnxruntime=*=*cpu",
];

const [script = "train.py", ...args] = process.argv.slice(2);
run(process.execPath, ["scripts/build.mjs"]);
const python =
  process.env.PYTHON ??
  join(
    condaPrefix("train", PACKAGES, `Set PYTHON to a Python that has ${PACKAGES.slice(1).join(", ")}.`),
    "bin/python",
  );
run(python, [join(root, "models/train", script), ...args], { cwd: process.env.INIT_CWD ?? root });
