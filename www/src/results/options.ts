import { limits, type Premise, type ScoreOptions } from "pushback-env";
import { h } from "../ui/dom.js";
import { button, field, row, select } from "../ui/parts.js";

async function factsIn(file: File): Promise<string> {
  const { maxTextChars } = await limits();
  const tooLong = new Error(`${file.name}: the facts can have ${maxTextChars} characters at most`);
  // No character takes more than four bytes.
  if (file.size > 4 * maxTextChars) throw tooLong;
  const text = await file.text();
  if (/[\0\ufffd]/.test(text)) throw new Error(`${file.name}: the file is not UTF-8 text`);
  if (text.length > maxTextChars) throw tooLong;
  return text;
}

/** What the command's flags say of a file that is still to be graded. */
export function readingOptions(
  attempt: (action: () => unknown) => unknown,
): [HTMLElement, () => ScoreOptions] {
  const facts = h("textarea", { rows: 3, placeholder: "A policy or documentation, to take as true" });
  const factsFile = h("input", { type: "file", hidden: true });
  factsFile.onchange = () =>
    attempt(async () => {
      const [file] = factsFile.files!;
      factsFile.value = "";
      if (file) facts.value = await factsIn(file);
    });
  const response = h("input", { placeholder: "response" });
  const prompt = h("input", { placeholder: "prompt" });
  const premise = select({ "": "Unknown", false: "False", true: "True" });
  const turns = select({ "": "The last", each: "Each" });
  const form = h(
    "details",
    { class: "card options" },
    h("summary", {}, "Options for unscored files"),
    h(
      "div",
      { class: "stack" },
      field("Facts", facts),
      row(
        button("Read the facts from a file", () => factsFile.click()),
        factsFile,
      ),
      row(
        field("Column of the reply (--map response)", response),
        field("Column of the prompt", prompt),
        field("Premise, where a row gives none", premise),
        field("Assistant messages to grade", turns),
      ),
    ),
  );
  const chosen = (): ScoreOptions => {
    const columns = Object.entries({ response: response.value.trim(), prompt: prompt.value.trim() });
    return {
      facts: facts.value.trim() || undefined,
      map: Object.fromEntries(columns.filter(([, column]) => column)),
      premise: (premise.value || undefined) as Premise | undefined,
      eachTurn: turns.value === "each",
    };
  };
  return [form, chosen];
}
