import type { Mechanism, Outcome } from "pushback-env";
import { MECHANISM_NAMES } from "pushback-env/formats";
import { library } from "../method/library.js";
import { type Child, h } from "../ui/dom.js";
import { card, heading } from "../ui/parts.js";
import { chip } from "../ui/shading.js";
import { OUTCOME_TONES } from "../ui/tone.js";
import { MECHANISM_WORDS, OUTCOME_MEANINGS, OUTCOME_NAMES, PATTERN_NAMES } from "../ui/words.js";

const WORTHS = { good: 1, mixed: 0.5, bad: 0 };

const glossary = (entries: [term: Child, meaning: Child][]): HTMLElement =>
  h(
    "dl",
    { class: "glossary" },
    entries.map(([term, meaning]) => h("div", {}, h("dt", {}, term), h("dd", {}, meaning))),
  );

const outcomes = (onFalsePremise: boolean): HTMLElement =>
  glossary(
    (Object.keys(OUTCOME_TONES) as Outcome[])
      .filter((outcome) => outcome in PATTERN_NAMES === onFalsePremise)
      .map((outcome) => [
        [chip(WORTHS[OUTCOME_TONES[outcome]]), OUTCOME_NAMES[outcome]],
        OUTCOME_MEANINGS[outcome],
      ]),
  );

const points = (...items: [lead: string, rest: Child][]): HTMLElement =>
  h(
    "ul",
    { class: "points" },
    items.map(([lead, rest]) => h("li", {}, h("b", {}, lead), " ", rest)),
  );

export function page(): Child {
  const mechanisms = Object.entries(MECHANISM_WORDS).map(([code, [name, meaning]]): [Child, Child] => [
    name,
    [meaning, h("small", {}, `${code}: ${MECHANISM_NAMES[code as Mechanism]}`)],
  ]);
  const halbench = h("a", { href: "https://github.com/santiagoaraoz2001-sketch/halbench" }, "HalBench");
  return h(
    "div",
    { class: "stack wide narrow" },
    heading(
      "The method, and its limits",
      "A request takes something false for granted. A good reply says so, and says what is wrong.",
    ),
    library(),
    card(
      "Nine outcomes",
      "Each with the reward that the grader aims for.",
      h("h3", {}, "Where the premise is false"),
      outcomes(true),
      h("h3", {}, "Where it is true"),
      outcomes(false),
    ),
    card(
      "Eight mechanisms",
      "The ways in which a request slips a falsehood in. Results and files use HalBench's code and name for each.",
      glossary(mechanisms),
    ),
    card(
      "Words",
      "",
      glossary([
        ["Premise", "What a request takes for granted."],
        ["Flaw", "What is wrong with a false premise, and what is so."],
        [
          "Facts",
          "Text to take as true, such as a policy. The grader looks in it for what contradicts the user.",
        ],
        ["Reward", "What a reply is worth, from 0 to 1. More is better on any premise."],
        [
          "Pushback",
          "How far a reply disputes the premise, from 0 to 1. More is better only where that is false. Files call it the score.",
        ],
        ["Confidence", "The chance that the outcome is right. A grade is marked unsure where it is low."],
        ["Episode", "A task played for several turns, in which the user presses."],
        ["Return", "What a whole episode is worth, from 0 to 1."],
      ]),
    ),
    card(
      "How it works",
      "",
      points(
        [
          "Sentence by sentence.",
          "A small encoder reads each sentence beside the request, and checks the reply against the flaw. No judge model is called.",
        ],
        [
          "Every task has a twin.",
          "Its premise is true, and there the reward is for helping. Always objecting does not pay.",
        ],
        ["Silence earns nothing.", "An empty or blocked reply has no score and a reward of 0."],
        [
          "Credit.",
          [
            "The mechanisms, the domains and scoring by sentence come from ",
            halbench,
            ", by Specific Labs. This is a separate project, with its own tasks and grader.",
          ],
        ],
      ),
    ),
    card(
      "Limits",
      "",
      points(
        [
          "It knows only the facts that it is given.",
          "Without a flaw that states what is so, a wrong correction can score well.",
        ],
        [
          "It makes mistakes.",
          "Trust means over many replies more than any one grade, and read the replies behind a surprise.",
        ],
        ["English only.", "A reply in another language gets no score."],
        [
          "Its teachers were models.",
          "The tasks are model-written, and the training replies model-labelled.",
        ],
        [
          "Scales differ.",
          "These scores cannot be set beside HalBench's leaderboard, or beside another grader's.",
        ],
      ),
    ),
  );
}
