import { stored } from "./stored.js";

const CHOICES = { grader: ["stance", "lite"], backend: ["auto", "cpu", "webgpu"] } as const;
type Settings = { -readonly [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] };

const lastLoaded = stored<Settings>("localStorage", "settings");

function chosen<Name extends keyof Settings>(name: Name): Settings[Name] {
  const known: readonly unknown[] = CHOICES[name];
  const wishes = [new URLSearchParams(location.search).get(name), lastLoaded.read()?.[name], known[0]];
  return wishes.find((wish) => known.includes(wish)) as Settings[Name];
}

/** The address's, so that a link carries them, or else those that last loaded, whose weights are at hand offline. */
export const settings: Settings = { grader: chosen("grader"), backend: chosen("backend") };

export const rememberSettings = (): void => lastLoaded.write(settings);

export async function gpuAdapter(): Promise<{ name: string; software: boolean } | undefined> {
  const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
  if (!adapter) return undefined;
  const name = [adapter.info?.vendor, adapter.info?.architecture].filter(Boolean).join(" ") || "unnamed";
  return { name, software: adapter.info?.isFallbackAdapter || /swiftshader|llvmpipe|warp/i.test(name) };
}
