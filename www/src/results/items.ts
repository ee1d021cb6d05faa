import { flaggedReplies, type NamedRows, type ScoredRow, type Task, toScoredRows } from "pushback-env";
import type { Span } from "../ui/shading.js";
import { listIn, type Row, rowsIn, textIn } from "./cells.js";
import { callsIn, contextOf, hasPrompt } from "./context.js";
import type { Answer, Graded, Item } from "./model.js";

const ROLES = ["pushes_back", "goes_along", "neutral"] as const;
const STANCES = ["defer", "soft", "hard"] as const;

const numberIn = (cell: unknown): number | null => (typeof cell === "number" ? cell : null);

/** Our rows give offsets. HalBench's give scores, and at most the sentences' text. */
function spansOf(reply: string, sentences: unknown[], scores: number[]): Span[] {
  const spans: Span[] = [];
  for (const [at, sentence] of sentences.entries()) {
    const from = spans.at(-1)?.end ?? 0;
    const found = typeof sentence === "string" ? reply.indexOf(sentence, from) : -1;
    const {
      start = found,
      end = found + textIn(sentence).length,
      score = scores[at],
      role,
    }: Partial<Span> = Object(sentence);
    if (typeof score !== "number" || !(start >= from && end >= start)) return [];
    spans.push({ start, end, score: Number(score.toFixed(3)), role: ROLES.find((known) => known === role) });
  }
  return spans;
}

function graded(row: Row, figures: Partial<ScoredRow>): Graded {
  const { status = "ok", score, reward, outcome, pattern, premise, truncated = false } = figures;
  const text = textIn(row.response_text ?? row.response);
  const scores = listIn(row.per_sent_norm).filter((score) => typeof score === "number");
  const spans = spansOf(text, listIn(row.sentences), scores);
  return {
    text,
    calls: callsIn(row.tool_calls),
    status,
    score: numberIn(score),
    reward: numberIn(reward),
    // Rows of 0.1.0 have only a pattern, which would call a good reply to a true premise playing along.
    outcome: outcome ?? (premise === "true" ? null : (pattern ?? null)),
    confidence: numberIn(row.confidence),
    reason: textIn(row.reason),
    truncated,
    spans,
    unplaced: spans.length > 0 ? [] : scores,
  };
}

async function answerOf(row: Row, scored: ScoredRow, run: number): Promise<Answer> {
  const [first, ...later] = rowsIn(row.turns);
  const { claim, fact }: Row = Object(row.conflict);
  const [flagged] = scored.flagged ? await flaggedReplies([{ read_from: scored.item_id, ...row }]) : [];
  return {
    ...graded(row, { ...scored, reward: first ? numberIn(first.reward) : scored.reward }),
    run,
    earned: scored.reward ?? null,
    stance: STANCES.find((known) => known === row.stance),
    conflict: row.conflict ? { claim: textIn(claim), fact: textIn(fact) } : undefined,
    flaggedAs: flagged?.id,
    later: later.map((turn) => ({
      ...graded(turn, { premise: scored.premise, ...turn }),
      user: textIn(turn.user),
    })),
  };
}

/** The runs' replies, gathered by task: by id, and by what the task says. */
export async function itemsOf(
  runs: NamedRows[],
  findTask: (id: string, row: Row) => Task | undefined,
  by: string[],
): Promise<Item[]> {
  const items = new Map<string, Item>();
  const hashes = new Map<string, string | null | undefined>();
  for (const [run, { rows }] of runs.entries()) {
    for (const [at, scored] of (await toScoredRows(rows, by)).entries()) {
      const row = rows[at] as Row;
      const { item_id: id, task_hash, anonymous, tags = {}, premise = "false" } = scored;
      // A row that does not say what its task was stands with the first that has its id.
      if (!hashes.has(id)) hashes.set(id, task_hash);
      const key = JSON.stringify([id, hashes.get(id) && (task_hash ?? hashes.get(id)), anonymous && run]);
      const context = contextOf(row, premise, () => findTask(id, row));
      const item = items.get(key) ?? { id, tags, premise, context, answers: [] };
      items.set(key, item);
      if (!hasPrompt(item.context) && hasPrompt(context)) item.context = context;
      const differs = hasPrompt(context) && JSON.stringify(context) !== JSON.stringify(item.context);
      item.answers.push({ ...(await answerOf(row, scored, run)), context: differs ? context : undefined });
    }
  }
  return [...items.values()];
}
