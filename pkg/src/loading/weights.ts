import { runtime } from "#runtime";
import type { LastLayer } from "../../wasm/pushback.js";
import { manifest as shipped } from "../../weights/manifest.js";
import { checkVersion, located, PushbackError } from "../errors.js";
import type { BundledName } from "../runtime/runtime.js";
import { download, type DownloadOptions, type Expected, fingerprint, verify } from "./download.js";
import { type FittedLayer, readFitted } from "./fitted.js";
import { type Folder, mustRead, openFolder, parseJson } from "./folder.js";

type Parts = Record<string, Required<Expected>>;
type Manifest = { format_version: number } & Partial<Record<string, Parts>>;

/** A folder or URL of weights, a fitted last layer or its file, or a list of one of each. */
export type WeightsSource = string | FittedLayer | (string | FittedLayer)[];

export interface Weights {
  version: number;
  hash: string;
  /** What the manifest calls each of the grader's files. */
  parts: string[];
  read(part: string): Promise<Uint8Array>;
  /** In place of the head's own. */
  lastLayer?: LastLayer;
}

/** A learned grader's weights: the package's, unless `model` or `options.weights` names others. */
export async function openWeights(
  grader: string,
  model: string | undefined,
  options: DownloadOptions & { weights?: WeightsSource },
): Promise<Weights> {
  const folders: string[] = [];
  const layers: FittedLayer[] = [];
  for (const source of [model ?? [], options.weights ?? []].flat()) {
    const fitted = await readFitted(source, options);
    if (fitted) layers.push(fitted);
    else folders.push(source as string);
  }
  if (folders.length > 1 || layers.length > 1)
    throw new PushbackError("invalid_input", "a grader takes one folder of weights, and one fitted layer");
  const weights = await openTrained(grader, folders[0], options);
  const [fitted] = layers;
  if (!fitted) return weights;
  if (fitted.grader !== grader || fitted.fitted_on !== weights.hash) {
    throw new PushbackError(
      "bad_model",
      `the layer was fitted on ${fitted.grader} weights with hash ${fitted.fitted_on}, but these are ${grader} ` +
        `weights with hash ${weights.hash}: give those weights with it, or fit it again`,
    );
  }
  const lastLayer = fitted.last_layer;
  return { ...weights, lastLayer, hash: await fingerprint([weights.hash, withSortedKeys(lastLayer)]) };
}

/** A tool that rewrites JSON may order it otherwise, and the hash must not mind. */
function withSortedKeys(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return entries.map(([key, inner]) => [key, withSortedKeys(inner)]);
}

async function openTrained(
  grader: string,
  model: string | undefined,
  options: DownloadOptions,
): Promise<Weights> {
  const source = model ?? "the package";
  const folder = model === undefined ? bundledFolder(options) : openFolder(model, options);
  const manifest = (model === undefined ? shipped : await readManifest(folder, source)) as Manifest | null;
  checkVersion(`the manifest of ${source}`, manifest?.format_version, 3);
  const parts = manifest?.[grader] ?? {};
  return {
    version: manifest!.format_version,
    parts: Object.keys(parts),
    hash: await fingerprint(Object.values(parts).map((file) => file.sha256)),
    async read(part) {
      const file = parts[part];
      if (!file)
        throw new PushbackError("bad_model", `the manifest of ${source} lists no ${part} for ${grader}`);
      return mustRead(folder, file, source);
    },
  };
}

async function readManifest(folder: Folder, source: string): Promise<unknown> {
  const bytes = await mustRead(folder, { name: "manifest.json" }, source);
  await folder.forget(); // It is what tells a cached file from a newer one, so it is never kept itself.
  return parseJson(bytes, `${source}/manifest.json`);
}

function bundledFolder(options: DownloadOptions): Folder {
  return {
    async read(file) {
      const found = await runtime.bundled(file.name as BundledName).catch((error: unknown) => {
        throw located(file.name, error, "bad_model");
      });
      if (!(found instanceof Uint8Array)) {
        const url = new URL(found, globalThis.location?.href).href;
        const bytes = await download(url, file, options);
        if (!bytes) throw new PushbackError("bad_model", `${file.name} is missing: ${url} answers 404`);
        return bytes;
      }
      options.onProgress?.({ file: file.name, loaded: found.length, total: file.bytes });
      return verify(found, file);
    },
    forget: async () => undefined,
  };
}
