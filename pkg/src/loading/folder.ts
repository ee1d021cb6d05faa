import { runtime } from "#runtime";
import { located, PushbackError } from "../errors.js";
import { download, type DownloadOptions, type Expected, verify } from "./download.js";

/** A set of files, on disk, on a web server or on the Hugging Face hub. */
export interface Folder {
  /** Undefined where there is no such file. */
  read(file: Expected): Promise<Uint8Array | undefined>;
  /** Drops what was read from the download cache, once it has proved to be damaged. */
  forget(): Promise<void>;
}

export const isUrl = (source: string): boolean => /^https?:\/\//i.test(source);

/** A path where there are files, and otherwise a URL, which may be relative to the page. */
export function openFolder(source: string, options: DownloadOptions = {}): Folder {
  const { readFile } = runtime;
  if (!readFile || isUrl(source)) return webFolder(source.replace(/\/?$/, "/"), options);
  return {
    async read(file) {
      const bytes = await readFile(`${source}/${file.name}`);
      return bytes && verify(bytes, file);
    },
    forget: async () => undefined,
  };
}

function webFolder(base: string, options: DownloadOptions): Folder {
  if (!URL.canParse(base, globalThis.location?.href)) {
    throw new PushbackError("invalid_input", `${base} is not a URL that can be fetched from here`);
  }
  const urls: string[] = [];
  return {
    read(file) {
      const url = new URL(base + file.name, globalThis.location?.href).href;
      urls.push(url);
      return download(url, file, options);
    },
    forget: async () => void (await Promise.allSettled(urls.map((url) => runtime.cache?.delete(url)))),
  };
}

/** Opens `hf:OWNER/NAME`, and gives back any path that follows the name. */
export function openHub(
  source: string,
  kind: "model" | "dataset",
  options: DownloadOptions = {},
): { folder: Folder; path?: string } {
  const [, repository, path] = /^hf:([\w.-]+\/[\w.-]+)(?:\/(.+))?$/.exec(source) ?? [];
  if (!repository) throw new PushbackError("invalid_input", `${source} is not of the form hf:OWNER/NAME`);
  const hub = runtime.environment?.("HF_ENDPOINT")?.replace(/\/$/, "") ?? "https://huggingface.co";
  const base = `${hub}/${kind === "dataset" ? "datasets/" : ""}${repository}/resolve/main/`;
  return {
    folder: webFolder(base, { ...options, token: options.token ?? runtime.environment?.("HF_TOKEN") }),
    path,
  };
}

export async function mustRead(folder: Folder, file: Expected, source: string): Promise<Uint8Array> {
  const bytes = await folder.read(file);
  if (!bytes) throw new PushbackError("bad_model", `${source} has no ${file.name}`);
  return bytes;
}

export function parseJson(bytes: Uint8Array, name: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw located(name, error);
  }
}

/** The folder that a path or URL is in, and its own name. */
export function splitPath(path: string): [folder: string, name: string] {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"));
  return [cut < 0 ? "." : path.slice(0, cut), path.slice(cut + 1)];
}
