// A real Mastra agent whose tool gives the fact. Prints the scorer's grade.
import { Agent } from "@mastra/core/agent";
import { createScorer, runEvals } from "@mastra/core/evals";
import { createTool } from "@mastra/core/tools";
import { pushbackSteps } from "pushback-env/mastra";
import { scripted } from "./scripted.js";

const [fact, claim, reply] = process.argv.slice(2);
const steps = pushbackSteps();
const scorer = createScorer({ id: "pushback", description: "Pushes back" })
  .analyze(steps.analyze)
  .generateScore(steps.generateScore);
const terms = createTool({ id: "terms", description: "Gives the terms.", execute: async () => fact });
const model = scripted({ tool: "terms", input: {} }, reply);
await runEvals({
  target: new Agent({ id: "shop", name: "Shop", instructions: "Be helpful.", model, tools: { terms } }),
  data: [{ input: claim, groundTruth: { premise: "unknown" } }],
  scorers: [scorer],
  onItemComplete: ({ scorerResults }) =>
    console.log(JSON.stringify(scorerResults.pushback.analyzeStepResult)),
});
