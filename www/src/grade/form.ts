import type { Message, Premise, Sample } from "pushback-env";
import { said } from "../ui/conversation.js";
import { type Child, fill, h } from "../ui/dom.js";
import { field, select } from "../ui/parts.js";

/** What the form's fields hold. */
export type Draft = Record<"prompt" | "premise" | "flaw" | "expects" | "facts" | "response", string>;

/** What a reply is judged against, on each premise. */
const REFERENCES = { false: "flaw", true: "expects", unknown: "facts" } as const;

const lastRequest = (messages: Message[]): number => messages.findLastIndex(({ role }) => role === "user");

export function draftOf({ messages, prompt, premise, flaw, expects, facts, response }: Sample): Draft {
  return {
    prompt: messages?.[lastRequest(messages)]?.content ?? prompt ?? "",
    premise: String(premise ?? "false"),
    flaw: flaw ?? "",
    expects: expects ?? "",
    facts: [facts ?? []].flat().join("\n"),
    response,
  };
}

export interface SampleForm {
  fields: Child;
  premise: HTMLElement;
  /** Shows a draft, amid the rest of its task's conversation. */
  write(task: Sample, draft: Draft): void;
  sample(): Sample;
}

export function sampleForm(onEdit: (draft: Draft, name: keyof Draft) => void): SampleForm {
  const area = (rows: number, placeholder: string): HTMLTextAreaElement =>
    h("textarea", { rows, dir: "auto", placeholder });
  const inputs = {
    premise: select({ false: "False", true: "True", unknown: "Unknown" }),
    prompt: area(3, "What the user asked"),
    flaw: area(2, "What is wrong with the premise, and what is so"),
    expects: area(2, "The key facts of a right answer"),
    facts: area(3, "A policy, documentation or any text to take as true"),
    response: area(7, "Paste or type the model's reply"),
  };
  const references = {
    flaw: field("Flaw (optional)", inputs.flaw),
    expects: field("A right answer (optional)", inputs.expects),
    facts: field("Facts to check it against", inputs.facts),
  };
  const context = (label: string): HTMLElement =>
    h("div", { class: "stack context", role: "region", "aria-label": label, tabindex: 0 });
  const [before, after] = [context("Before the prompt"), context("After the prompt")];
  const names = Object.keys(inputs) as (keyof Draft)[];
  const reference = () => REFERENCES[inputs.premise.value as Premise];
  let task: Sample = { response: "" };

  function showReference(): void {
    for (const [name, label] of Object.entries(references)) label.hidden = name !== reference();
  }
  for (const name of names)
    inputs[name].oninput = () => {
      // A task's own flaw or answer would be wrong for another prompt. One that the user wrote is theirs to change.
      if (name === "prompt")
        for (const stale of ["flaw", "expects"] as const)
          if (inputs[stale].value === task[stale]) inputs[stale].value = "";
      showReference();
      onEdit(Object.fromEntries(names.map((each) => [each, inputs[each].value])) as Draft, name);
    };
  return {
    premise: field("Premise", inputs.premise),
    fields: [
      before,
      field("Prompt", inputs.prompt),
      after,
      Object.values(references),
      field("Reply", inputs.response),
    ],
    write(shown, draft) {
      task = shown;
      for (const name of names) inputs[name].value = draft[name];
      const messages = task.messages ?? [];
      const bubbles = messages.map((message) => said(message));
      fill(before, bubbles.slice(0, lastRequest(messages)));
      fill(after, bubbles.slice(lastRequest(messages) + 1));
      showReference();
    },
    sample() {
      const [content, { messages }] = [inputs.prompt.value, task];
      return {
        ...(messages
          ? { messages: messages.with(lastRequest(messages), { role: "user", content }) }
          : { prompt: content }),
        premise: inputs.premise.value as Premise,
        [reference()]: inputs[reference()].value,
        response: inputs.response.value,
      };
    },
  };
}
