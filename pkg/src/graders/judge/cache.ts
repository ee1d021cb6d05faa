// Keeps judges' rulings between runs, since they cost money. A cache that fails only costs a request.
import { runtime } from "#runtime";
import type { Ruling } from "../../../wasm/pushback.js";

// The cache's keys are URLs. Nothing is fetched from this one.
const urlOf = (key: string): string => `https://rulings.invalid/${key}.ruling`;

/** As a judge would have written it, and unchecked. */
export async function storedRuling(key: string): Promise<string | undefined> {
  const bytes = await runtime.cache?.get(urlOf(key)).catch(() => undefined);
  return bytes && new TextDecoder().decode(bytes);
}

export async function storeRuling(key: string, ruling: Ruling): Promise<void> {
  await runtime.cache
    ?.put(urlOf(key), new TextEncoder().encode(JSON.stringify(ruling)))
    .catch(() => undefined);
}
