import { loadWasm } from "../loading/wasm.js";
import { openWeights } from "../loading/weights.js";
import type { GraderDefinition, WeightsOptions } from "./definition.js";

export const lite: GraderDefinition<WeightsOptions> = {
  modelOptions: ["model", "weights"],
  repliesPerThread: 400,
  async load(options) {
    const { hash, read } = await openWeights("lite", options.model, options);
    const [wasm, lexicon, head] = await Promise.all([loadWasm(), read("lexicon"), read("head")]);
    return { core: wasm.CoreGrader.learned(lexicon, head), hash };
  },
};
