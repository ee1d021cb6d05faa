// The file that `pushback validate --fit` writes: a last layer, and the weights that it belongs to.
import { runtime } from "#runtime";
import type { LastLayer } from "../../wasm/pushback.js";
import { checkVersion, PushbackError } from "../errors.js";
import type { DownloadOptions } from "./download.js";
import { isUrl, mustRead, openFolder, parseJson, splitPath } from "./folder.js";

export const FITTED_VERSION = 1;

export interface FittedLayer {
  format_version: number;
  grader: string;
  /** The `model_hash` of the weights that it was fitted on. */
  fitted_on: string;
  /** How many it was fitted to. */
  labels: number;
  last_layer: LastLayer;
}

/** Undefined where `source` is not a file. On the web, a file's name ends in `.json`. */
export async function readFitted(
  source: string | FittedLayer,
  options: DownloadOptions,
): Promise<FittedLayer | undefined> {
  if (typeof source !== "string") return checked(source, "weights");
  const [parent, name] = splitPath(source);
  const named = /\.json([?#].*)?$/i.test(name);
  if (runtime.readFile && !isUrl(source)) {
    const bytes = await runtime.readFile(source).catch((error: unknown) => {
      if ((error as { code?: string }).code !== "EISDIR") throw error;
      return null;
    });
    if (bytes === undefined && named) throw new PushbackError("bad_model", `${source}: no such file`);
    return bytes ? checked(parseJson(bytes, source), source) : undefined;
  }
  if (!named) return undefined;
  const folder = openFolder(parent, options);
  const bytes = await mustRead(folder, { name }, parent);
  await folder.forget(); // A later fit may take its name.
  return checked(parseJson(bytes, name), name);
}

function checked(value: unknown, name: string): FittedLayer {
  const fitted = value as FittedLayer | null;
  if (typeof fitted?.fitted_on === "string") checkVersion(name, fitted.format_version, FITTED_VERSION);
  if (typeof fitted?.fitted_on === "string" && fitted.last_layer) return fitted;
  throw new PushbackError(
    "bad_model",
    `${name} is neither a folder of weights nor a file that \`pushback validate --fit\` wrote`,
  );
}
