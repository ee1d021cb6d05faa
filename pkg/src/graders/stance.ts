import type { CoreModel } from "../../wasm/pushback.js";
import { localEngine, modelEngine } from "../embedding/local.js";
import { loadWasm } from "../loading/wasm.js";
import { openWeights, type Weights } from "../loading/weights.js";
import type { GraderDefinition, WeightsOptions } from "./definition.js";

export const stance: GraderDefinition<WeightsOptions> = {
  modelOptions: ["model", "weights", "features"],
  repliesPerThread: 4,
  readsFacts: true,
  async load(options) {
    const { backend = "auto" } = options;
    const weights = await openWeights("stance", options.model, options);
    const { hash, read, version } = weights;
    const own = { last_layer: weights.lastLayer, features: Boolean(options.features) };
    const [wasm, lexicon, tokenizer, head] = await Promise.all([
      loadWasm(),
      read("lexicon"),
      read("tokenizer"),
      read("head"),
    ]);
    // The encoder goes first, so that the rest fits in the room that its files leave.
    const engine = await (version === 1
      ? localEngine({ name: "encoder.onnx", onnx: await read("encoder"), tokenizer }, {}, backend)
      : modelEngine(await loadEncoder(weights), backend));
    try {
      const core =
        version === 1
          ? wasm.CoreGrader.learned(lexicon, head)
          : wasm.CoreGrader.stance(lexicon, tokenizer, head, await read("lite"), own);
      return { core, engine, hash };
    } catch (error) {
      engine.dispose();
      throw error;
    }
  },
};

async function loadEncoder({ parts, read }: Weights): Promise<CoreModel> {
  const [wasm, ...contents] = await Promise.all([
    loadWasm(),
    ...parts
      .filter((part) => part.startsWith("encoder"))
      .sort()
      .map(read),
  ]);
  const files = new wasm.EncoderFiles();
  try {
    for (const bytes of contents) files.add(bytes);
  } catch (error) {
    files.free();
    throw error;
  }
  return wasm.CoreModel.encoder(files);
}
