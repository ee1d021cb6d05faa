import { createCorpus, type Grade, type Sample } from "pushback-env";
import { createWorkerGrader } from "pushback-env/worker";
import { underWay } from "../run/under-way.js";
import { gpuAdapter, settings } from "../settings.js";
import { type Child, fill, h } from "../ui/dom.js";
import {
  alerts,
  busy,
  button,
  card,
  field,
  heading,
  hint,
  messageOf,
  notice,
  row,
  select,
  table,
} from "../ui/parts.js";

const TEXTS = 32;
/** A software adapter is so slow that the full batch would take minutes, and tell nothing. */
const TEXTS_IN_SOFTWARE = 1;
const WARM_UP = 1;

interface Timing {
  seconds: number;
  grades: Grade[];
}

async function time(backend: "cpu" | "webgpu", inputs: Sample[]): Promise<Timing> {
  const grader = await createWorkerGrader({ grader: "stance", backend });
  try {
    await grader.gradeBatch(inputs.slice(0, WARM_UP));
    const began = performance.now();
    const grades = await grader.gradeBatch(inputs.slice(WARM_UP));
    const seconds = (performance.now() - began) / 1000;
    if (grades.some((grade) => grade.backend !== backend))
      throw new Error("the work was finished on the CPU");
    return { seconds, grades };
  } finally {
    grader.dispose();
  }
}

function line(name: string, timing: Timing): Child[] {
  const sentences = timing.grades.flatMap((grade) => grade.sentences).length;
  const rate = h("b", {}, (sentences / timing.seconds).toFixed(1));
  return [name, rate, String(sentences), `${timing.seconds.toFixed(2)}\u00a0s`];
}

async function race(place: HTMLElement): Promise<void> {
  const adapter = await gpuAdapter();
  const software = adapter?.software;
  const texts = WARM_UP + (software ? TEXTS_IN_SOFTWARE : TEXTS);
  const tasks = (await createCorpus()).tasks({ premise: "false" }, texts);
  // The tasks' own prose stands in for replies: it is varied, and the same on every machine.
  const inputs = tasks.map(({ messages }) => ({
    response: messages.at(-1)!.content.slice(0, software ? 60 : undefined),
  }));
  const lines: Child[][] = [];
  const show = (...notes: Child[]): void =>
    void fill(
      place,
      lines.length > 0 && table("Timings", ["Back end", "Sentences/s", "Sentences", "Time"], lines),
      notes,
    );

  show(hint("Timing the CPU…"));
  const cpu = await time("cpu", inputs);
  lines.push(line("CPU, one thread", cpu));
  if (!adapter) return show(notice("This browser offers no WebGPU adapter, so only the CPU was timed."));
  show(hint("Timing WebGPU…"));
  const gpu = await time("webgpu", inputs).catch(messageOf);
  if (typeof gpu === "string") return show(notice(`WebGPU could not be timed: ${gpu}.`));
  lines.push(line(`WebGPU, ${software ? "software adapter" : "GPU"} (${adapter.name})`, gpu));
  const gaps = gpu.grades.map(({ score }, at) => Math.abs((score ?? 0) - (cpu.grades[at]!.score ?? 0)));
  show(
    hint(`The two back ends' scores differ by ${Math.max(...gaps).toFixed(4)} at most.`),
    software &&
      notice(
        "This adapter imitates a GPU on the CPU, so its time says nothing about a real GPU. Automatic does not use it.",
      ),
  );
}

export async function page(): Promise<Child> {
  const adapter = await gpuAdapter();
  const grader = select({ stance: "stance: more accurate", lite: "lite: smaller and faster" }, "grader");
  const webgpu = adapter?.software ? "WebGPU, imitated on the CPU" : "WebGPU";
  const backend = select({ auto: "Automatic", cpu: "CPU", ...(adapter && { webgpu }) }, "backend");
  [grader.value, backend.value] = [settings.grader, settings.backend];
  backend.value ||= "auto";
  const timings = h("div", { class: "stack", role: "status" });
  const [alert, attempt] = alerts();
  const label = adapter ? "Time both back ends" : "Time the CPU";
  const go = button(label, () => busy(go, () => attempt(() => race(timings))), "primary");
  const onsubmit = (event: Event): void => {
    const warning =
      "Reloading pauses the run that is under way, and drops the replies that it is waiting for. Reload?";
    if (underWay.run && !confirm(warning)) event.preventDefault();
  };
  return h(
    "div",
    { class: "stack wide narrow" },
    heading(
      "Speed on this machine",
      "The default grader, stance, runs on the CPU as WebAssembly, or on the GPU through WebGPU.",
    ),
    card(
      "Time it",
      "Each back end grades the same texts in one batch, after loading and a warm-up.",
      row(go),
      timings,
      alert,
    ),
    card(
      "What this app uses",
      adapter
        ? "This browser remembers the choice. Automatic takes WebGPU where there is a real GPU, and lite always runs on the CPU."
        : "This browser remembers the choice. It offers no WebGPU, so both graders run on the CPU.",
      h(
        "form",
        { class: "row", action: "#speed", onsubmit },
        field("Grader", grader),
        field("Back end", backend),
        h("button", {}, "Apply and reload"),
      ),
    ),
  );
}
