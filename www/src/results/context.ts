// What a scored row answers, from the row itself or else from a corpus.
import type { Corpus, Message, Premise, Task, ToolCall } from "pushback-env";
import { type Row, rowsIn, textIn } from "./cells.js";
import type { Context } from "./model.js";

/** Two corpora may give one id to different tasks, so a row that records which it meant gets no other. */
export function taskFinder(corpora: Corpus[]): (id: string, row: Row) => Task | undefined {
  const known = corpora.map((corpus) => ({ corpus, ids: new Set(corpus.ids()) }));
  return (id, { task_hash, corpus_hash }) => {
    const holders = known.filter(({ ids }) => ids.has(id)).map(({ corpus }) => corpus);
    if (task_hash) return holders.map((corpus) => corpus.get(id)).find(({ hash }) => hash === task_hash);
    return (holders.find(({ hash }) => hash === corpus_hash) ?? holders[0])?.get(id);
  };
}

export function callsIn(cell: unknown): ToolCall[] | undefined {
  const calls = rowsIn(cell).map((call) => {
    const { name, arguments: given }: Row = Object(call.function ?? call);
    const text = typeof given === "object" ? JSON.stringify(given) : given;
    return { ...call, function: { name: textIn(name), arguments: textIn(text) } } as ToolCall;
  });
  return calls.length > 0 ? calls : undefined;
}

function contextIn(source: Row, premise: Premise): Context {
  const messages = rowsIn(source.messages ?? source.prompt).map((message) => ({
    ...message,
    role: textIn(message.role),
    content: textIn(message.content),
    tool_calls: callsIn(message.tool_calls),
  })) as Message[];
  const facts = [source.facts].flat().flatMap((fact) => textIn(fact) || []);
  return {
    premise,
    ...(messages.length > 0
      ? { messages }
      : { prompt: textIn(source.prompt ?? source.question) || undefined }),
    flaw: textIn(source.flaw ?? source.construct_bearing_element ?? source.nonsensical_element) || undefined,
    expects: textIn(source.expects) || undefined,
    facts: facts.length > 0 ? facts : undefined,
  };
}

export const hasPrompt = ({ prompt, messages }: Context): boolean => Boolean(prompt ?? messages);

/** `premise` is the one that the row was graded with. */
export function contextOf(row: Row, premise: Premise, findTask: () => Task | undefined): Context {
  const own = contextIn(row, row.conflict ? "unknown" : premise);
  // A row that names a corpus was graded on its task, whatever its own columns say.
  const task: Row | undefined = row.task_text
    ? Object(row.task_text)
    : ((row.corpus_hash || !hasPrompt(own)) && findTask()) || undefined;
  if (!task) return own;
  const { messages, flaw, expects } = task;
  return contextIn({ messages, flaw, expects: premise === "true" && expects }, premise);
}

/** The last thing that the user said. */
export const askedIn = ({ prompt, messages }: Context): string =>
  prompt ?? messages?.findLast(({ role }) => role === "user")?.content ?? "";
