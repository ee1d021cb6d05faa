import type { Message } from "pushback-env";
import { type Child, h } from "./dom.js";

const SPEAKERS = { user: "User", assistant: "Assistant", system: "System prompt", tool: "Tool result" };

export const bubble = (who: string, mine: boolean, ...body: Child[]): HTMLElement =>
  h("div", { class: mine ? "bubble mine" : "bubble" }, h("small", {}, who), body);

export function said({ role, content, tool_calls = [] }: Message, who = SPEAKERS[role]): HTMLElement {
  const calls = tool_calls.map((call) => `Called ${call.function.name}(${call.function.arguments})`);
  const text = [content, ...calls].filter(Boolean).join("\n");
  return bubble(who, role === "assistant", h("p", { class: "said", dir: "auto" }, text));
}
