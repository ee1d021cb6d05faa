import type { Policy } from "../api/policy.js";
import { type ChatOptions, openChat } from "./ask.js";

export type { ChatOptions };
export { DEFAULT_MAX_TOKENS } from "./parameters.js";
export { OPENROUTER_URL } from "./url.js";

/** A policy that asks an OpenAI-compatible server. */
export const chatPolicy = (options: ChatOptions): Policy => openChat(options, "model");
