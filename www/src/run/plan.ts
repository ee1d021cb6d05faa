import type { Split } from "pushback-env";
import { DEFAULT_MAX_TOKENS, OPENROUTER_URL } from "pushback-env/chat";
import { h } from "../ui/dom.js";
import { field, select } from "../ui/parts.js";

/** All that defines a run. It is stored, so the key is no part of it. */
export interface Plan {
  baseUrl: string;
  model: string;
  split?: Split;
  limit?: number;
  turns: number;
  repeats: number;
  concurrency: number;
  temperature: number;
  maxTokens: number;
  system?: string;
}

export interface PlanForm {
  /** Locked while a run is stored, since its replies answer these settings. */
  fieldsets: [endpoint: HTMLFieldSetElement, settings: HTMLFieldSetElement];
  /** It changes no reply, so it stays free. */
  concurrency: HTMLInputElement;
  baseUrl(): string;
  read(): Plan;
  write(plan: Plan): void;
}

const number = (value: number | undefined, min: number, max?: number, step = "1"): HTMLInputElement =>
  h("input", { type: "number", value, min, max, step, required: value !== undefined });

function checkUrl(text: string): string {
  const { protocol, username, password, searchParams } = new URL(text);
  if (!/^https?:$/.test(protocol)) throw new Error("The base URL must start with http:// or https://.");
  if (username || password || [...searchParams.keys()].some((name) => /key|token|secret/i.test(name)))
    throw new Error(
      "The base URL is stored with the run, so put the key in its own field and not in the URL.",
    );
  return text;
}

export function planForm(): PlanForm {
  const inputs = {
    baseUrl: h("input", { type: "url", required: true, value: OPENROUTER_URL, spellcheck: "false" }),
    model: h("input", {
      required: true,
      pattern: ".*\\S.*",
      placeholder: "owner/name",
      autocapitalize: "off",
    }),
    split: select({ test: "Test", train: "Train", "": "All" }),
    limit: number(undefined, 1),
    turns: number(1, 1, 10),
    repeats: number(1, 1, 1000),
    concurrency: number(4, 1, 64),
    temperature: number(0.7, 0, 2, "any"),
    maxTokens: number(DEFAULT_MAX_TOKENS, 1),
    system: h("textarea", { rows: 1, placeholder: "None" }),
  } satisfies Record<keyof Plan, HTMLElement>;
  inputs.limit.placeholder = "All";
  const endpoint = h(
    "fieldset",
    { class: "pair" },
    field("Base URL", inputs.baseUrl),
    field("Model", inputs.model),
  );
  const settings = h(
    "fieldset",
    { class: "settings" },
    field("Split", inputs.split),
    field("Tasks", inputs.limit),
    field("Turns", inputs.turns),
    field("Repeats", inputs.repeats),
    field("Temperature", inputs.temperature),
    field("Max tokens", inputs.maxTokens),
    field("System prompt", inputs.system),
  );
  const entries = Object.entries(inputs);
  return {
    fieldsets: [endpoint, settings],
    concurrency: inputs.concurrency,
    baseUrl: () => inputs.baseUrl.value.trim(),
    read() {
      const given = entries.filter(([, { value }]) => value.trim());
      const values = given.map(([name, { type, value }]) => [
        name,
        type === "number" ? Number(value) : value.trim(),
      ]);
      return { ...Object.fromEntries(values), baseUrl: checkUrl(inputs.baseUrl.value) } as Plan;
    },
    write(plan) {
      for (const [name, input] of entries) input.value = String(plan[name as keyof Plan] ?? "");
    },
  };
}
