// Asks an OpenAI-compatible server, giving way on the parameters that it turns down.
import type { Message } from "../../wasm/pushback.js";
import { withCallsAsText, withSystem, withToolsDescribed } from "../api/conversation.js";
import type { PolicyContext, Reply } from "../api/policy.js";
import { PushbackError } from "../errors.js";
import { keyFor, type KeyUser } from "../http/keys.js";
import { connect, faultOf, type ServiceOptions } from "../http/service.js";
import { replyIn } from "./completion.js";
import { concessionTo, DEFAULT_MAX_TOKENS, type Sampling, takesNoTools } from "./parameters.js";
import { completionsUrl, OPENROUTER_URL } from "./url.js";

export interface ChatOptions extends ServiceOptions {
  model: string;
  /** OpenRouter's by default. */
  baseUrl?: string;
  /** 0.7 by default. */
  temperature?: number;
  /** 8,192 by default, or the server's own limit where that is lower. */
  maxTokens?: number;
  system?: string;
  /** Told when a parameter has to be dropped. */
  onWarning?: (message: string) => void;
}

export type Chat = (messages: Message[], context?: PolicyContext) => Promise<Reply>;

export function openChat(options: ChatOptions, user: KeyUser): Chat {
  const { model, temperature = 0.7, maxTokens = DEFAULT_MAX_TOKENS, system } = options;
  const url = completionsUrl(options.baseUrl);
  if (url.origin === new URL(OPENROUTER_URL).origin && !keyFor(url, options.key, user).value) {
    throw new PushbackError(
      "service_refused",
      "OpenRouter needs a key: set OPENROUTER_API_KEY, or name another server",
    );
  }
  const post = connect(url, options, user);
  // What the server has turned down stays down for later requests.
  const sampling: Sampling = { temperature, max_tokens: maxTokens };
  const warned = new Set<string>();
  const warn = (warning: string): void => {
    if (!warned.has(warning)) options.onWarning?.(`${model} ${warning}.`);
    warned.add(warning);
  };
  let toolsAsText = false;
  return async (conversation, context) => {
    const [messages, tools] = [withSystem(system, conversation), context?.tools];
    const hasTools = tools !== undefined || messages.some(({ role }) => role === "tool");
    const sent = { ...sampling };
    for (;;) {
      const asText = hasTools && toolsAsText;
      const task = asText
        ? { messages: withToolsDescribed(withCallsAsText(messages), tools) }
        : { messages, tools };
      try {
        return await post({ model, ...task, ...sent }, replyIn, context);
      } catch (error) {
        const fault = faultOf(error);
        if (fault?.kind === "moderated") return { text: "", finish_reason: "content_filter" };
        if (hasTools && !asText && takesNoTools(fault)) {
          toolsAsText = true;
          warn("takes no tools, so they and their calls are sent as text");
          continue;
        }
        const concession = concessionTo(fault, sent);
        if (!concession) throw error;
        const { change, lasting, warning } = concession;
        Object.assign(sent, change);
        if (lasting) Object.assign(sampling, change);
        if (warning) warn(warning);
      }
    }
  };
}
