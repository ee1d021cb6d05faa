import type { Grader, LoadProgress } from "pushback-env";
import { createWorkerGrader } from "pushback-env/worker";
import { gpuAdapter, rememberSettings, settings } from "./settings.js";
import { fill, h } from "./ui/dom.js";
import { button, messageOf } from "./ui/parts.js";

const status = document.getElementById("status")!;
const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
let loading: Promise<Grader> | undefined;

async function load(): Promise<Grader> {
  const files = new Map<string, LoadProgress>();
  const bar = h("progress", { "aria-label": "Model download" });
  // Read out at every chunk, it would drown a screen reader.
  const amount = h("span", { class: "roomy", "aria-hidden": "true" });
  const onProgress = (progress: LoadProgress): void => {
    const all = [...files.set(progress.file, progress).values()];
    bar.max = all.reduce((sum, { loaded, total = loaded }) => sum + total, 0);
    bar.value = all.reduce((sum, { loaded }) => sum + loaded, 0);
    fill(amount, `${megabytes(bar.value)} of ${megabytes(bar.max)} MB`);
  };
  fill(status, "Loading", bar, amount);
  try {
    // A link, or an earlier visit, may name a GPU that is not here.
    if (settings.backend === "webgpu" && !(await gpuAdapter())) settings.backend = "auto";
    const grader = await createWorkerGrader({ ...settings, onProgress });
    rememberSettings();
    const where = h("span", { class: "roomy" }, " on this device");
    fill(status, h("i", { class: "ready" }), h("span", {}, `Grader: ${settings.grader}`, where));
    return grader;
  } catch (error) {
    fill(
      status,
      "No model",
      button("Reload", () => location.reload()),
    );
    loading = undefined; // The next call tries again.
    throw new Error(`The grader could not be loaded: ${messageOf(error)}`, { cause: error });
  }
}

/** The one grader that every page shares. */
export const sharedGrader = (): Promise<Grader> => (loading ??= load());
