// The app's own policy lets it reach no other site. This frame alone may, and it is given tasks and nothing else.
import { expose, windowEndpoint } from "comlink";
import { type Message, type Policy, PushbackError, type Reply, type Tool } from "pushback-env";
import { type ChatOptions, chatPolicy } from "pushback-env/chat";
import { h } from "../ui/dom.js";

let policy: Policy;
const stopping = new AbortController();

const relay = {
  open(
    options: ChatOptions & { baseUrl: string },
    onWarning: (message: string) => void,
    onStatus: (status: number | undefined) => void,
  ): void {
    const { origin, hostname, protocol } = new URL(options.baseUrl);
    // A second policy can only narrow the first. Its grammar has no IPv6 addresses or underscores.
    const content = `connect-src ${/^[a-z\d.-]+$/.test(hostname) ? origin : protocol}`;
    document.head.append(h("meta", { "http-equiv": "Content-Security-Policy", content }));
    // The policy waits out a busy server in silence, so the answers are watched from outside it.
    new PerformanceObserver((list) => {
      for (const entry of list.getEntries() as PerformanceResourceTiming[])
        if (entry.initiatorType === "fetch") onStatus(entry.responseStatus);
    }).observe({ type: "resource" });
    policy = chatPolicy({ ...options, onWarning });
  },
  /** A refusal is a value, because cloning an error drops its code. */
  async ask(messages: Message[], tools?: Tool[]): Promise<{ reply?: string | Reply; refusal?: string }> {
    try {
      return { reply: await policy(messages, { tools, stop: stopping.signal }) };
    } catch (error) {
      if (error instanceof PushbackError && error.code === "service_refused")
        return { refusal: error.message };
      throw error;
    }
  },
  /** Requests under way still land, but none is tried again. */
  stop(): void {
    stopping.abort();
  },
};

export type Relay = typeof relay;

expose(relay, windowEndpoint(parent, self, location.origin), [location.origin]);
