import { runtime } from "#runtime";
import { PushbackError } from "../errors.js";
import { fingerprint } from "../loading/download.js";
import { joinVectors, type NamedEngine } from "./engine.js";
import type { SourceOptions } from "./source.js";

const TEXTS_A_REQUEST = 32;

/** OpenAI-style where the URL ends in `/v1` or `/embeddings`, and otherwise Hugging Face feature extraction. */
export async function remoteEngine(
  source: string,
  { prefix = "", serviceModel, token }: SourceOptions,
): Promise<NamedEngine> {
  const url = new URL(source);
  url.pathname = url.pathname.replace(/\/v1\/?$/, "/v1/embeddings");
  const openAi = /\/embeddings\/?$/.test(url.pathname);
  const { connect, keyFor } = await import("../chat/service.js");
  const key =
    token ?? keyFor(url, openAi ? "OPENAI_API_KEY" : "HF_TOKEN", (name) => runtime.environment?.(name));
  const post = connect(url, { key });
  const name = url.origin + url.pathname + (serviceModel ? ` (${serviceModel})` : "");
  return {
    name,
    hash: await fingerprint([name, prefix]),
    async run(texts) {
      const rows: number[][] = [];
      for (let at = 0; at < texts.length; at += TEXTS_A_REQUEST) {
        const inputs = texts.slice(at, at + TEXTS_A_REQUEST).map((text) => prefix + text);
        const body = openAi ? { input: inputs, model: serviceModel, encoding_format: "float" } : { inputs };
        rows.push(...(await post(body, (answer) => vectorsIn(answer, inputs.length, rows[0]?.length))));
      }
      return { vectors: joinVectors(rows), backend: "remote" };
    },
    dispose: () => undefined,
  };
}

function vectorsIn(answer: unknown, count: number, width: number | undefined): number[][] {
  const data = (answer as { data?: { index?: number; embedding: unknown }[] } | null)?.data;
  const listed = Array.isArray(data)
    ? data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map((row) => row.embedding)
    : answer;
  const rows = Array.isArray(listed) && typeof listed[0] === "number" ? [listed] : listed;
  const isVector = (row: unknown): boolean =>
    Array.isArray(row) && row.length > 0 && row.every(Number.isFinite);
  if (Array.isArray(rows) && rows.length === count && rows.every(isVector)) {
    if (rows.every((row: number[]) => row.length === (width ?? rows[0].length))) return rows;
  }
  throw new PushbackError("service_failed", `the answer is not ${count} vectors of one length`);
}
