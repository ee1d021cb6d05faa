import type { BackendChoice, Grader, LoadProgress } from "pushback-env";
import { createWorkerGrader } from "pushback-env/worker";
import { fill, h } from "./ui/dom.js";
import { button, messageOf } from "./ui/parts.js";

const query = new URLSearchParams(location.search);

/** They live in the address, so that a link carries them. */
export const settings = {
  grader: query.get("grader") === "lite" ? ("lite" as const) : ("stance" as const),
  backend: (["cpu", "webgpu"] as BackendChoice[]).find((name) => name === query.get("backend")) ?? "auto",
};

const status = document.getElementById("status")!;
const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
let loading: Promise<Grader> | undefined;

async function load(): Promise<Grader> {
  const files = new Map<string, LoadProgress>();
  const bar = h("progress", { "aria-label": "Model download" });
  // Read out at every chunk, it would drown a screen reader.
  const amount = h("span", { "aria-hidden": "true" });
  const onProgress = (progress: LoadProgress): void => {
    const all = [...files.set(progress.file, progress).values()];
    bar.max = all.reduce((sum, { loaded, total = loaded }) => sum + total, 0);
    bar.value = all.reduce((sum, { loaded }) => sum + loaded, 0);
    fill(amount, `${megabytes(bar.value)} of ${megabytes(bar.max)} MB`);
  };
  fill(status, "Loading", bar, amount);
  try {
    const grader = await createWorkerGrader({ ...settings, onProgress, cacheSentences: 2_000 });
    fill(status, h("i", { class: "ready" }), "Grading on this device");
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
