import { type AppOptions, createApp } from "./app.js";
import { loader, type ServiceOptions } from "./service.js";
import { upgradeInWorker } from "./workers.js";

export { createSessionClass } from "./workers.js";

export interface HandlerOptions extends AppOptions, ServiceOptions {}

export interface Handler {
  /** `bindings` and `context` are what a Worker is called with. */
  fetch(
    request: Request,
    bindings?: object,
    context?: { waitUntil(work: Promise<unknown>): void },
  ): Promise<Response>;
}

/** The reward endpoint. In a Worker: `export default createHandler()`. */
export function createHandler(options: HandlerOptions = {}): Handler {
  // So few large bodies at once that 64 of the largest requests fit in a Worker's memory.
  const uploads = { sharedBytes: 2 ** 20, slots: 1 };
  const app = createApp(options, loader(options), { upgrade: upgradeInWorker, uploads });
  return {
    fetch(request, bindings, context) {
      const response = Promise.resolve(app.fetch(request, bindings as Record<string, unknown> | undefined));
      // Others may be waiting on this request's load or slot, so it outlives a client that hangs up.
      context?.waitUntil(response);
      return response;
    },
  };
}
