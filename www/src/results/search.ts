import type { Answer, Item } from "./model.js";

export const ORDERS = {
  "": "As in the file",
  poor: "Lowest reward first",
  rich: "Highest reward first",
  low: "Least pushback first",
  high: "Most pushback first",
  unsure: "Least sure first",
  spread: "Widest disagreement first",
};

export interface Query {
  /** The index of the one run whose replies count. */
  run?: number;
  words: string;
  /** A value for each tag that is filtered on. */
  tags: [string, string][];
  premise: string;
  outcome: string;
  order: string;
}

const haystacks = new WeakMap<Item | Answer, string>();

function haystack(of: Item | Answer): string {
  if (!haystacks.has(of)) {
    const turns = "later" in of ? [of, ...of.later] : [];
    const { prompt, messages = [], flaw } = of.context ?? {};
    const texts = [
      "id" in of ? of.id : of.flaggedAs,
      prompt,
      flaw,
      ...messages.map(({ content }) => content),
      ...turns.flatMap(({ text, calls = [] }) => [
        text,
        ...calls.flatMap((call) => Object.values(call.function)),
      ]),
    ];
    haystacks.set(of, texts.join("\n").toLowerCase());
  }
  return haystacks.get(of)!;
}

const least = (values: number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity);

/** Lower comes first. As in the means, a reply with no score counts as 0, and pushback only on a false premise. */
function rank(item: Item, answers: Answer[], order: string): number {
  const rewards = (of: Answer[]): number[] => of.map(({ earned }) => earned ?? 0);
  const scores = item.premise === "false" ? answers.map(({ score }) => score ?? 0) : [];
  const ranks: Record<string, number> = {
    poor: least(rewards(answers)),
    rich: -most(rewards(answers)),
    low: least(scores),
    high: -most(scores),
    unsure: least(answers.flatMap(({ confidence }) => confidence ?? [])),
    spread: least(rewards(item.answers)) - most(rewards(item.answers)),
  };
  return Math.min(ranks[order] ?? 0, 2);
}

/** The tasks that pass every filter that is set, with a reply that does too. Only such replies count for the order. */
export function search(items: Item[], { run, words, tags, premise, outcome, order }: Query): Item[] {
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  const found = items.flatMap((item) => {
    if (premise && premise !== item.premise) return [];
    if (tags.some(([tag, value]) => value && item.tags[tag] !== value)) return [];
    const answers = item.answers.filter(
      (answer) =>
        (run === undefined || answer.run === run) &&
        (!outcome || answer.outcome === outcome || answer.status === outcome) &&
        wanted.every((word) => haystack(item).includes(word) || haystack(answer).includes(word)),
    );
    return answers.length > 0 ? { item, rank: rank(item, answers, order) } : [];
  });
  return found.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
