import { proxy, windowEndpoint, wrap } from "comlink";
import { type Policy, PushbackError } from "pushback-env";
import { h } from "../ui/dom.js";
import type { Plan } from "./plan.js";
import type { Relay } from "./relay.js";
import type { Traffic } from "./traffic.js";

const RETRIES = 3;

export interface Endpoint {
  policy: Policy;
  /** Drops the requests under way, and the frame's copy of the key. */
  close(): void;
}

export async function openEndpoint(
  plan: Plan,
  key: string,
  warn: (message: string) => void,
  traffic: Traffic,
): Promise<Endpoint> {
  const { model, baseUrl, temperature, maxTokens, system } = plan;
  if (!key && new URL(baseUrl).hostname === "openrouter.ai") throw new Error("OpenRouter needs an API key.");
  const frame = h("iframe", { src: "relay.html", hidden: true });
  await new Promise((loaded) => (document.body.appendChild(frame).onload = loaded));
  const close = (): void => frame.remove();
  const relay = wrap<Relay>(windowEndpoint(frame.contentWindow!, self, location.origin));
  try {
    if (!frame.contentDocument?.scripts.length) throw new Error("relay.html could not be loaded.");
    const options = {
      model,
      baseUrl,
      temperature,
      maxTokens,
      system,
      key: key || undefined,
      retries: RETRIES,
    };
    await relay.open(options, proxy(warn), proxy(traffic.answered));
  } catch (error) {
    close();
    throw error;
  }
  const stop = (): void => void relay.stop();
  const policy: Policy = async (messages, context) => {
    context?.stop?.addEventListener("abort", stop);
    const { reply, refusal } = await traffic.track(relay.ask(messages, context?.tools));
    if (refusal !== undefined) throw new PushbackError("service_refused", refusal);
    return reply!;
  };
  return { policy, close };
}
