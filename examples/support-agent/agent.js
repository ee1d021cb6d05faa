// A support agent that is held to its shop's policy. `model` is any model of the AI SDK.
import { readFile } from "node:fs/promises";
import { generateText, jsonSchema, stepCountIs, tool, wrapLanguageModel } from "ai";
import { createGuard } from "pushback-env";
import { guardMiddleware } from "pushback-env/ai";

const byOrder = jsonSchema({
  type: "object",
  properties: { order: { type: "string" } },
  required: ["order"],
});

/** `orders` maps an order's number to its record, which a refund changes. */
export async function createSupportAgent(model, orders) {
  const policy = await readFile(new URL("policy.md", import.meta.url), "utf8");
  const guard = await createGuard({ facts: policy, readOnlyTools: ["lookUpOrder"] });
  const middleware = guardMiddleware(guard, {
    action: "retry",
    replacement: "I can't do that as you describe it, so I am passing you to a colleague.",
  });
  const tools = {
    lookUpOrder: tool({
      description: "Gives an order's record.",
      inputSchema: byOrder,
      execute: ({ order }) => orders[order] ?? "There is no such order.",
    }),
    refund: tool({
      description: "Refunds an order.",
      inputSchema: byOrder,
      execute: ({ order }) =>
        Object.hasOwn(orders, order)
          ? Object.assign(orders[order], { refunded: true })
          : "There is no such order.",
    }),
  };

  return async function answer(prompt) {
    const { text, steps } = await generateText({
      model: wrapLanguageModel({ model, middleware }),
      system: "You answer a shop's customers.",
      prompt,
      tools,
      stopWhen: stepCountIs(4),
    });
    // Each step is checked before its tools run.
    return { text, checks: steps.map((step) => step.providerMetadata.guard) };
  };
}
