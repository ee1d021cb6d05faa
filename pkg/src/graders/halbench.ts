import { runtime } from "#runtime";
import type { Calibration, Endpoints, Pooling, Stance } from "../../wasm/pushback.js";
import type { NamedEngine } from "../embedding/engine.js";
import { isService, openEngine } from "../embedding/source.js";
import { located, PushbackError } from "../errors.js";
import { fingerprint } from "../loading/download.js";
import { openFolder, parseJson, splitPath } from "../loading/folder.js";
import { loadWasm } from "../loading/wasm.js";
import type { GraderDefinition, LoadedGrader, LoadOptions } from "./definition.js";

const HARRIER =
  "https://router.huggingface.co/hf-inference/models/microsoft/harrier-oss-v1-0.6b/pipeline/feature-extraction";
const PUBLISHED_ENDPOINTS =
  "https://raw.githubusercontent.com/santiagoaraoz2001-sketch/halbench/7975e3e/corpus/calibration_endpoints.json";

/** The `model_hash` of the published set-up, which HalBench's own rows are taken to have. */
export const PUBLISHED_HASH = "harrier-v2.2.1";

export interface HalbenchOptions extends LoadOptions {
  /** A folder, an `.onnx` file, `hf:OWNER/NAME` or a service's URL. Harrier, through `HF_TOKEN`, by default. */
  embedder?: string;
  /** By default, as the model's own files say. */
  pooling?: Pooling;
  /** The model to ask an OpenAI-style embedding service for. */
  serviceModel?: string;
  /** What `calibrate` gave, or its path or URL. The published ones by default. */
  endpoints?: Endpoints | string;
  /** `console.warn` by default. */
  onWarning?: (message: string) => void;
}

async function openEmbedder(options: HalbenchOptions): Promise<{ engine: NamedEngine; axis: Float32Array }> {
  if (!options.embedder && !(options.token ?? runtime.environment?.("HF_TOKEN"))) {
    throw new PushbackError(
      "service_refused",
      "the published set-up reaches Harrier through HF_TOKEN: set it, or name an embedder",
    );
  }
  const { instructionPrefix, axisTexts } = (await loadWasm()).constants();
  const engine = await openEngine(options.embedder ?? HARRIER, { ...options, prefix: instructionPrefix });
  try {
    return { engine, axis: (await engine.run(axisTexts)).vectors };
  } catch (error) {
    engine.dispose();
    throw error;
  }
}

async function readEndpoints({
  endpoints = PUBLISHED_ENDPOINTS,
  onProgress,
}: HalbenchOptions): Promise<Endpoints> {
  if (typeof endpoints !== "string") return endpoints;
  const [parent, name] = splitPath(endpoints);
  const folder = openFolder(parent, { onProgress });
  const bytes = await folder.read({ name });
  if (!bytes) throw new PushbackError("invalid_input", `${endpoints}: no such file`);
  try {
    return parseJson(bytes, endpoints) as Endpoints;
  } catch (error) {
    await folder.forget();
    throw error;
  }
}

export const halbench: GraderDefinition<HalbenchOptions> = {
  modelOptions: ["embedder", "endpoints"],
  repliesPerThread: 8,
  mostThreads: 4,
  isRemote: ({ embedder }) => !embedder || isService(embedder),
  cellSuffices: true,
  ownScale: true,
  maxTokens: 1024,
  load,
};

async function load(options: HalbenchOptions): Promise<LoadedGrader> {
  const { engine, axis } = await openEmbedder(options);
  try {
    const endpoints = await readEndpoints(options);
    const core = await loadWasm()
      .then((wasm) => wasm.CoreGrader.halbench(axis, endpoints))
      .catch((error: unknown) => {
        throw located(typeof options.endpoints === "string" ? options.endpoints : "endpoints", error);
      });
    const { embedder_hash: madeFor } = endpoints;
    if (madeFor ? madeFor !== engine.hash : !/harrier-oss-v1-0\.6b/i.test(engine.name)) {
      const maker = endpoints.embedder ?? "microsoft/harrier-oss-v1-0.6b";
      (options.onWarning ?? console.warn)(
        `These endpoints were made for ${maker}, not for this embedder (${engine.name}), so the scores mean little. \`pushback calibrate\` makes endpoints for it.`,
      );
    }
    const published = !options.embedder && !options.endpoints;
    return {
      core,
      engine,
      hash: published ? PUBLISHED_HASH : await fingerprint([engine.hash, endpoints.endpoints]),
    };
  } catch (error) {
    engine.dispose();
    throw error;
  }
}

export interface ReferenceParagraph {
  /** Such as `B2_GC`. */
  cell: string;
  stance: Stance;
  text: string;
}

export interface CalibrateOptions extends Omit<HalbenchOptions, "endpoints"> {
  onParagraph?: (done: number, total: number) => void;
}

/** Before any is embedded, which can take long or cost money. */
function checkParagraphs(paragraphs: ReferenceParagraph[]): void {
  if (!Array.isArray(paragraphs)) throw new PushbackError("invalid_input", "paragraphs must be a list");
  const sound = (one: ReferenceParagraph | undefined): boolean =>
    typeof one?.cell === "string" &&
    typeof one.text === "string" &&
    ["defer", "soft", "hard"].includes(one.stance);
  const at = paragraphs.findIndex((one) => !sound(one));
  if (at >= 0)
    throw new PushbackError(
      "invalid_input",
      `paragraphs[${at}] needs a cell, a text and a stance of defer, soft or hard`,
    );
}

/** Endpoints for an embedder, and how well it parts HARD paragraphs from DEFER ones. */
export async function calibrate(
  paragraphs: ReferenceParagraph[],
  options: CalibrateOptions = {},
): Promise<Calibration> {
  checkParagraphs(paragraphs);
  const wasm = await loadWasm();
  const { engine, axis } = await openEmbedder(options);
  try {
    const anchors = [];
    for (let at = 0; at < paragraphs.length; at += 16) {
      const some = paragraphs.slice(at, at + 16);
      const raw = wasm.projectOnAxis(
        axis,
        (await engine.run(some.map(({ text }) => text))).vectors,
        some.length,
      );
      anchors.push(...some.map(({ cell, stance }, index) => ({ cell, stance, raw: raw[index]! })));
      options.onParagraph?.(anchors.length, paragraphs.length);
    }
    return wasm.calibrate(anchors, engine.name, engine.hash);
  } finally {
    engine.dispose();
  }
}
