// The stock route: onnxruntime-web on one thread, with q8 models.
import { Tokenizer } from "@huggingface/tokenizers";
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web/wasm";

ort.env.wasm.numThreads = 1;

/** Runs the grader's own encoder on token ids. It is not charged for tokenizing, or for the heads. */
export async function createEncoderPeer(file) {
  const session = await ort.InferenceSession.create(readFileSync(file));
  return async (sequences) => {
    for (const ids of sequences)
      await session.run({ ids: new ort.Tensor("int64", ids.map(BigInt), [1, ids.length]) });
  };
}

/** MiniLM-L6, as transformers.js drives it. */
export async function createPeer(folder) {
  const json = JSON.parse(readFileSync(`${folder}/tokenizer.json`, "utf8"));
  const tokenizer = new Tokenizer(json, {});
  const session = await ort.InferenceSession.create(readFileSync(`${folder}/onnx/model_quantized.onnx`));

  /** Mean-pooled vectors of one padded batch. */
  async function embed(texts) {
    const rows = texts.map((text) => tokenizer.encode(text).ids);
    const length = Math.max(...rows.map((ids) => ids.length));
    const tensor = (value) => {
      const values = rows.flatMap((ids) =>
        Array.from({ length }, (_, at) => BigInt(at < ids.length ? value(ids[at]) : 0)),
      );
      return new ort.Tensor("int64", values, [rows.length, length]);
    };
    const feeds = {
      input_ids: tensor((id) => id),
      attention_mask: tensor(() => 1),
      token_type_ids: tensor(() => 0),
    };
    const { data, dims } = (await session.run(feeds)).last_hidden_state;
    return rows.map((ids, row) => {
      const vector = new Float32Array(dims[2]);
      for (let at = 0; at < ids.length * dims[2]; at++)
        vector[at % dims[2]] += data[row * length * dims[2] + at] / ids.length;
      return vector;
    });
  }
  return { embed, countTokens: (text) => tokenizer.encode(text).ids.length };
}
