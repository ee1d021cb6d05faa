import { baselines } from "../../api/baselines.js";
import type { Policy } from "../../api/evaluate.js";
import { messageOf, PushbackError } from "../../errors.js";
import { note } from "../terminal.js";

export interface PolicyFlags {
  model: string;
  baseUrl?: string;
  backend?: keyof typeof BACKENDS;
  temperature: number;
  maxTokens: number;
  system?: string;
  retries: number;
  timeout: number;
}

const BACKENDS = {
  openrouter: { url: undefined, keyName: "OPENROUTER_API_KEY" },
  openai: { url: "https://api.openai.com/v1", keyName: "OPENAI_API_KEY" },
};

export async function openPolicy(flags: PolicyFlags): Promise<Policy> {
  const { model, temperature, maxTokens, system, retries } = flags;
  if (model.startsWith("baseline:")) {
    const found = Object.entries(baselines).find(([name]) => model === `baseline:${name}`);
    if (found) return found[1];
    throw new PushbackError(
      "invalid_input",
      `${model}: the baselines are ${Object.keys(baselines).join(", ")}`,
    );
  }
  const [{ chatPolicy }, { faultOf }] = await Promise.all([
    import("../../chat/index.js"),
    import("../../chat/service.js"),
  ]);
  const backend = flags.backend && BACKENDS[flags.backend];
  const ask = chatPolicy({
    ...{ model, temperature, maxTokens, system, retries, onWarning: note },
    baseUrl: flags.baseUrl ?? backend?.url,
    // An empty key, unlike none, keeps another service's key from standing in.
    key: backend && (process.env[backend.keyName]?.trim() ?? ""),
    timeoutMs: Math.ceil(flags.timeout * 1000),
  });
  return async (messages, context) => {
    try {
      return await ask(messages, context);
    } catch (error) {
      if (!/^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/.test(String(faultOf(error)?.code))) throw error;
      // Every other task would wait out its retries for the same answer.
      throw new PushbackError("service_refused", `could not reach ${messageOf(error)}`);
    }
  };
}
