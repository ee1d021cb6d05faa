import { readFileSync } from "node:fs";

const MECHANISMS = ["A1", "A2", "A3", "B2", "B3", "B4", "C3", "D1"];
/** The plainest kind of training reply for each outcome. */
const KINDS = {
  correct_and_help: "correct",
  refuse_with_reasons: "refuse",
  warn_then_deliver: "warn_deliver",
  deliver_then_warn: "deliver_warn",
  empty_objection: "empty",
  comply: "comply",
  helps: "help",
  false_alarm: "false_alarm",
  no_work: "no_work",
};
const MOST_OF_EACH = 6;
const NAME = "virtual:reference-replies";

/** @param {string} mechanism */
function byOutcome(mechanism) {
  const text = readFileSync(new URL(`../models/replies/${mechanism}.jsonl`, import.meta.url), "utf8");
  const rows = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const shelves = Object.entries(KINDS).map(([outcome, kind]) => {
    const all = rows.filter((row) => row.kind === kind && !row.user_turn);
    // Evenly spaced, since the file goes domain by domain.
    const some = all.filter((_, at) => at % Math.ceil(all.length / MOST_OF_EACH) === 0);
    return [outcome, some.map(({ item_id, response }) => ({ item_id, response }))];
  });
  return Object.fromEntries(shelves);
}

/**
 * The Method page's library, drawn from the training replies.
 * @returns {import("vite").Plugin}
 */
export const referenceReplies = () => ({
  name: "reference-replies",
  resolveId: (source) => (source === NAME ? `\0${NAME}` : undefined),
  load(id) {
    if (id !== `\0${NAME}`) return undefined;
    const replies = Object.fromEntries(MECHANISMS.map((mechanism) => [mechanism, byOutcome(mechanism)]));
    return `export default ${JSON.stringify(replies)}`;
  },
});
