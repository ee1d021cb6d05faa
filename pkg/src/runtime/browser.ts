import init from "../../wasm/pushback.js";
import type { BundledName, DownloadCache, Runtime } from "./runtime.js";

// Spelled out, since bundlers copy only the files that a literal names.
const bundled: Record<BundledName, () => URL> = {
  "lexicon.safetensors": () => new URL("../../weights/lexicon.safetensors.bin", import.meta.url),
  "lite.safetensors": () => new URL("../../weights/lite.safetensors.bin", import.meta.url),
  "stance.safetensors": () => new URL("../../weights/stance.safetensors.bin", import.meta.url),
  "encoder-0.safetensors": () => new URL("../../weights/encoder-0.safetensors.bin", import.meta.url),
  "encoder-1.safetensors": () => new URL("../../weights/encoder-1.safetensors.bin", import.meta.url),
  "encoder-2.safetensors": () => new URL("../../weights/encoder-2.safetensors.bin", import.meta.url),
  "encoder-3.safetensors": () => new URL("../../weights/encoder-3.safetensors.bin", import.meta.url),
  "tokenizer.json": () => new URL("../../weights/tokenizer.json.bin", import.meta.url),
};

const open = (): Promise<Cache> => caches.open("pushback-env");

const cache: DownloadCache = {
  async get(url) {
    const stored = await (await open()).match(url);
    return stored && new Uint8Array(await stored.arrayBuffer());
  },
  put: async (url, bytes) => (await open()).put(url, new Response(bytes as Uint8Array<ArrayBuffer>)),
  delete: async (url) => void (await (await open()).delete(url)),
};

export const runtime: Runtime = {
  // The generated code names the wasm itself. Naming it here too would have Vite ship it twice.
  // When a page and its worker fetch it at once and it is too large for the HTTP cache, Chromium drops one fetch.
  instantiate: () =>
    init().catch((error: unknown) => (error instanceof TypeError ? init() : Promise.reject(error))),
  bundled: async (name) => bundled[name](),
  taskPack: async () => new URL("../../tasks/tasks.pack.bin", import.meta.url),
  cache,
};
