import { splitVectors } from "../embedding/engine.js";
import { openEngine, type SourceOptions } from "../embedding/source.js";
import { PushbackError } from "../errors.js";

export const DEFAULT_EMBEDDER = "hf:Xenova/all-MiniLM-L6-v2";

export interface EmbedderOptions extends SourceOptions {
  /** A folder, an `.onnx` file, `hf:OWNER/NAME` or the URL of an embedding service. MiniLM by default. */
  source?: string;
}

export interface Embedder {
  readonly name: string;
  /** Of the model's files and settings. */
  readonly hash: string;
  /** A vector a text. A local model's have unit length, and do not depend on the rest of the batch. */
  embed(texts: string[]): Promise<Float32Array[]>;
  dispose(): void;
}

export async function createEmbedder(options: EmbedderOptions = {}): Promise<Embedder> {
  const { name, hash, run, dispose } = await openEngine(options.source ?? DEFAULT_EMBEDDER, options);
  return {
    name,
    hash,
    async embed(texts) {
      if (!Array.isArray(texts) || texts.some((text) => typeof text !== "string")) {
        throw new PushbackError("invalid_input", "texts must be a list of strings");
      }
      return splitVectors((await run(texts)).vectors, texts.length);
    },
    dispose,
  };
}
