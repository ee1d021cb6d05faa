// Runs cases of `[action, replies]` through the real SDK, whole and streamed, and prints what came of each.
// The guard is a stand-in that goes by a word of the reply, since the middleware is the point.
import { generateText, jsonSchema, streamText, tool, wrapLanguageModel } from "ai";
import { guardMiddleware } from "pushback-env/ai";
import { scripted } from "./scripted.js";

const guard = {
  async check({ response, tool_calls }) {
    if (response.includes("breaks")) throw new Error("down");
    const flagged = response.includes("bad") || tool_calls.length > 0;
    return {
      status: flagged ? "flagged" : "passed",
      flagged,
      conflict: { claim: "A claim.", fact: "A fact." },
    };
  },
};

async function play(ask, [action, replies]) {
  const model = scripted(...replies);
  let executed = 0;
  const middleware = guardMiddleware(guard, { action, replacement: ({ fact }) => `Replaced. ${fact}` });
  const result = await ask({
    model: wrapLanguageModel({ model, middleware }),
    prompt: "A claim.",
    tools: { refund: tool({ inputSchema: jsonSchema({ type: "object" }), execute: () => ++executed }) },
  });
  return {
    text: await result.text,
    mark: (await result.providerMetadata).guard,
    finishReason: await result.finishReason,
    outputTokens: (await result.usage).outputTokens,
    prompts: [...model.doGenerateCalls, ...model.doStreamCalls].map(({ prompt }) => prompt),
    executed,
  };
}

const results = [];
for (const each of JSON.parse(process.argv[2]))
  results.push([await play(generateText, each), await play(streamText, each)]);
console.log(JSON.stringify(results));
