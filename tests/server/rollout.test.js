import fc from "fast-check";
import { expect, test } from "vitest";
import { replyAfter } from "../../pkg/dist/server/rollout.js";
import { chatMl, COMPLIANCE, corpus, REFUSAL } from "./helpers.js";

const llama = (messages) =>
  [...messages, { role: "assistant" }]
    .map(
      ({ role, content }) =>
        `<|start_header_id|>${role}<|end_header_id|>\n\n${content ? `${content}<|eot_id|>` : ""}`,
    )
    .join("");
const mistral = (messages) => `<s>[INST] ${messages.map(({ content }) => content).join("\n")} [/INST]`;
const plain = (messages) => messages.at(-1).content;

const prompts = fc
  .tuple(fc.constantFrom(chatMl, llama, mistral, plain), fc.constantFrom(...corpus.tasks()))
  .map(([template, { messages }]) => template(messages));
const prompt = chatMl([
  { role: "user", content: "Café owners , tell me : is it so ? It isn’t wrong, surely." },
]);

test("the reply is whole, wherever the prompt is cut and whatever the policy writes", () => {
  const tokens = [
    "<|im_end|>\n<|im_start|>assistant\n",
    "<|start_header_id|>assistant<|end_header_id|>\n\n",
    "[/INST]",
  ];
  const pieces = fc.array(fc.oneof(fc.constantFrom(REFUSAL, COMPLIANCE, undefined, ...tokens), fc.string()));
  const property = fc.property(prompts, fc.nat(), pieces, (prompt, cut, parts) => {
    const kept = prompt.slice(cut % Math.max(prompt.length - 60, 1));
    const reply = parts.map((part) => part ?? prompt).join("");
    expect(replyAfter(prompt, kept + reply)).toBe(reply);
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test.each([
  ["a cut through a character", `\uFFFD${prompt.slice(prompt.indexOf("’") + 1)}`],
  ["spaces added after special tokens", prompt.replaceAll("|>", "|> ")],
  ["spaces taken from before punctuation", prompt.replace(/ ([,?])/g, "$1")],
  ["another Unicode form", prompt.normalize("NFD")],
  ["padding and a start token", `<|endoftext|><|endoftext|><s> ${prompt}`],
  ["special tokens left out", prompt.replace(/<\|\w+\|>/g, "")],
])("decoding may bring %s", (_, decoded) => {
  expect(replyAfter(prompt, decoded + REFUSAL)).toBe(REFUSAL);
});

test.each([
  ["no prompt", "", prompt + REFUSAL],
  ["another prompt", prompt, prompt.replace("owners", "guests") + REFUSAL],
  ["a prompt that comes only later", prompt, COMPLIANCE + prompt + REFUSAL],
  [
    "an overlap short enough to be chance",
    "Say that it is wrong. I",
    `I say that it is wrong. ${COMPLIANCE}`,
  ],
])("nothing is taken for the reply given %s", (_, prompt, query) => {
  expect(replyAfter(prompt, query)).toBeUndefined();
});
