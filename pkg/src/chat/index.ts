import { runtime } from "#runtime";
import type { Policy } from "../api/evaluate.js";
import { PushbackError } from "../errors.js";
import { isUrl } from "../loading/folder.js";
import { replyIn } from "./completion.js";
import { connect, faultOf, keyFor, type ServiceOptions } from "./service.js";

export const OPENROUTER_URL = "https://openrouter.ai/api/v1";

export interface ChatOptions extends ServiceOptions {
  model: string;
  /** OpenRouter's by default. */
  baseUrl?: string;
  /** 0.7 by default. */
  temperature?: number;
  /** 1,024 by default. */
  maxTokens?: number;
  system?: string;
  /** Told when a parameter has to be dropped. */
  onWarning?: (message: string) => void;
}

/** A policy that asks an OpenAI-compatible server. */
export function chatPolicy(options: ChatOptions): Policy {
  const { model, baseUrl = OPENROUTER_URL, temperature = 0.7, maxTokens = 1024, system } = options;
  if (!isUrl(baseUrl) || !URL.canParse(baseUrl)) {
    throw new PushbackError("invalid_input", "the base URL must start with http:// or https://");
  }
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "/chat/completions");
  const key = options.key ?? keyFor(url, "OPENAI_API_KEY", (name) => runtime.environment?.(name));
  if (!key && url.hostname === "openrouter.ai") {
    throw new PushbackError(
      "service_refused",
      "OpenRouter needs a key: set OPENROUTER_API_KEY, or name another server",
    );
  }
  const post = connect(url, { ...options, key });
  // What the server has turned down stays down for later requests.
  const unsupported = new Set<string>();
  return async (messages, context) => {
    for (;;) {
      const body = {
        model,
        messages: system ? [{ role: "system", content: system }, ...messages] : messages,
        ...(unsupported.has("temperature") ? {} : { temperature }),
        [unsupported.has("max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxTokens,
      };
      try {
        return await post(body, replyIn, context?.signal);
      } catch (error) {
        // Azure answers a filtered prompt with a 400, which asking again would not change.
        if (faultOf(error)?.code === "content_filter") return { text: "", finish_reason: "content_filter" };
        const parameter = ["max_tokens", "temperature"].find(
          (name) => name in body && turnsDown(error, name),
        );
        if (!parameter) throw error;
        if (parameter === "temperature" && !unsupported.has(parameter)) {
          options.onWarning?.(`${model} takes no temperature, so its own default applies.`);
        }
        unsupported.add(parameter);
      }
    }
  };
}

function turnsDown(error: unknown, parameter: string): boolean {
  const fault = faultOf(error);
  if (fault?.status !== 400 || !/unsupported|not support/i.test(`${String(fault.code)} ${fault.message}`))
    return false;
  return fault.param ? fault.param === parameter : fault.message.includes(parameter);
}
