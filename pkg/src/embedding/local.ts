import type { EmbedderSettings } from "../../wasm/pushback.js";
import { located } from "../errors.js";
import { loadWasm } from "../loading/wasm.js";
import type { BackendChoice, Engine } from "./engine.js";

export interface ModelFiles {
  /** For errors. */
  name: string;
  onnx: Uint8Array;
  tokenizer: Uint8Array;
  /** Reads a weights file that the model names. */
  external?: (name: string) => Promise<Uint8Array>;
}

/** Every way of loading an ONNX embedder ends here. */
export async function localEngine(
  files: ModelFiles,
  settings: EmbedderSettings,
  backend: BackendChoice,
): Promise<Engine> {
  const embedder = await build(files, settings).catch((error: unknown) => {
    throw located(files.name, error, "bad_model");
  });
  void backend;
  return {
    run: async (texts) => ({ vectors: embedder.embed(texts), backend: "cpu" }),
    dispose: () => embedder.free(),
  };
}

async function build({ onnx, tokenizer, external }: ModelFiles, settings: EmbedderSettings) {
  const wasm = await loadWasm();
  const file = new wasm.OnnxFile(onnx);
  try {
    if (external) for (const name of file.missing()) file.attach(name, await external(name));
  } catch (error) {
    file.free();
    throw error;
  }
  return new wasm.OnnxEmbedder(file, tokenizer, settings);
}
