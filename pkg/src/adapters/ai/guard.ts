import type { Conflict } from "../../../wasm/pushback.js";
import { type Guard, type GuardCheck, type GuardInput, unchecked } from "../../api/guard.js";
import { messageOf, PushbackError } from "../../errors.js";
import { contentText, toolCallsIn } from "../../importers/messages.js";
import { asList, asRow, isRow } from "../../importers/row.js";
import { type Finished, finishReasonOf } from "./finish.js";
import type { Params } from "./middleware.js";
import { contentOf, markingFinish, partsOf, type StreamPart, streamOf, textParts } from "./stream.js";

export interface GuardMiddlewareOptions {
  /** What to do with a flagged reply. `annotate` by default. The other two hold a stream back until it is checked. */
  action?: "annotate" | "retry" | "replace";
  /** What goes out in place of a flagged reply. The default quotes no fact, since one may be private. */
  replacement?: string | ((conflict: Conflict) => string);
}

/** `providerMetadata.guard`: the check of the model's first reply, and what became of that reply. */
export interface GuardMark extends GuardCheck {
  sent: "original" | "retry" | "replacement";
  /** The check of the second reply, where one was asked for. */
  retry?: GuardCheck;
}

interface GuardedParams extends Params {
  abortSignal?: AbortSignal;
}

/** The wrapped model, which is asked again directly. */
interface Model {
  doGenerate(params: never): PromiseLike<unknown>;
  doStream(params: never): PromiseLike<unknown>;
}

export interface GuardMiddleware {
  readonly specificationVersion: "v3";
  wrapGenerate<Result extends Finished & { content: unknown }>(call: {
    doGenerate: () => PromiseLike<Result>;
    params: GuardedParams;
    model: Model;
  }): Promise<Result>;
  wrapStream<Result extends { stream: ReadableStream }>(call: {
    doStream: () => PromiseLike<Result>;
    params: GuardedParams;
    model: Model;
  }): Promise<Result>;
}

/** One reply of the model's, whole or streamed. */
interface Draft<Whole> {
  whole: Whole;
  content: unknown;
  end: Finished;
}

/** What goes out: the draft with `end` for its own, and with only `text` for its content if there is one. */
interface Decision<Whole> {
  whole: Whole;
  end: Finished;
  text?: string;
}

const ACTIONS = ["annotate", "retry", "replace"];
const REPLACEMENT =
  "Something in your request does not match the information that I have, so I can't go ahead with it as it stands. Could you check the details?";

export function guardMiddleware(guard: Guard, options: GuardMiddlewareOptions = {}): GuardMiddleware {
  const { action = "annotate", replacement = REPLACEMENT } = options;
  if (typeof guard?.check !== "function")
    throw new PushbackError("invalid_input", "guardMiddleware takes what `await createGuard()` gives");
  if (!ACTIONS.includes(action))
    throw new PushbackError("invalid_input", `action must be one of ${ACTIONS.join(", ")}, not ${action}`);

  async function check(params: Params, end: Finished, content: unknown): Promise<GuardCheck> {
    try {
      return await guard.check({
        messages: asList(params.prompt),
        facts: asRow(params.providerOptions?.pushback).facts as GuardInput["facts"],
        response: contentText(content),
        tool_calls: toolCallsIn(content),
        finish_reason: finishReasonOf(end.finishReason),
      });
    } catch (error) {
      return unchecked(`The guard failed: ${messageOf(error)}`);
    }
  }

  async function decide<Whole>(
    params: GuardedParams,
    draft: Draft<Whole>,
    askAgain: (params: never) => Promise<Draft<Whole>>,
  ): Promise<Decision<Whole>> {
    const first = await check(params, draft.end, draft.content);
    if (!first.flagged || action === "annotate")
      return { whole: draft.whole, end: marked(draft.end, { ...first, sent: "original" }) };
    const conflict = first.conflict!;
    let [usage, retry]: [unknown, GuardCheck?] = [draft.end.usage];
    if (action === "retry") {
      try {
        const { whole, content, end } = await askAgain(withCorrection(params, conflict) as never);
        usage = addCounts(usage, end.usage);
        if (!isWholeReply(end, content)) throw new Error("it gave no whole reply");
        retry = await check(params, end, content);
        if (!retry.flagged)
          return { whole, end: marked({ ...end, usage }, { ...first, sent: "retry", retry }) };
      } catch (error) {
        params.abortSignal?.throwIfAborted();
        retry = unchecked(`The model could not be asked again: ${messageOf(error)}`);
      }
    }
    // The provider's metadata describes a reply that is not sent, and can name it for the next turn.
    const end = { finishReason: { unified: "stop", raw: undefined }, usage };
    return {
      whole: draft.whole,
      end: marked(end, { ...first, sent: "replacement", ...(retry && { retry }) }),
      text: typeof replacement === "function" ? replacement(conflict) : replacement,
    };
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, params, model }) {
      const result = await doGenerate();
      const draftOf = (whole: typeof result) => ({ whole, content: whole.content, end: whole });
      const { whole, end, text } = await decide(params, draftOf(result), async (again) =>
        draftOf((await model.doGenerate(again)) as typeof result),
      );
      return { ...whole, ...end, ...(text !== undefined && { content: [{ type: "text", text }] }) };
    },
    async wrapStream({ doStream, params, model }) {
      const result = await doStream();
      if (action === "annotate") {
        const mark = async (finish: StreamPart, content: unknown[]): Promise<StreamPart> =>
          marked(finish, { ...(await check(params, finish, content)), sent: "original" });
        return { ...result, stream: result.stream.pipeThrough(markingFinish(mark)) };
      }
      const { whole, end, text } = await decide(params, await heldBack(result), async (again) =>
        heldBack((await model.doStream(again)) as typeof result),
      );
      const opening = whole.filter(({ type }) => type === "stream-start");
      const parts = text === undefined ? whole : [...opening, ...textParts(text, "guard")];
      // A stream that broke off has no last part to carry the mark.
      const finish = end.usage === undefined ? [] : [{ ...end, type: "finish" }];
      return { ...result, stream: streamOf([...parts, ...finish]) };
    },
  };
}

async function heldBack({ stream }: { stream: ReadableStream }): Promise<Draft<StreamPart[]>> {
  const parts = await partsOf(stream);
  return {
    whole: parts.filter(({ type }) => type !== "finish"),
    content: parts.flatMap(contentOf),
    end: parts.find(({ type }) => type === "finish") ?? {},
  };
}

const marked = <End extends Finished>(end: End, guard: GuardMark): End => ({
  ...end,
  providerMetadata: { ...end.providerMetadata, guard },
});

const isWholeReply = ({ finishReason }: Finished, content: unknown): boolean =>
  (finishReasonOf(finishReason) ?? "error") !== "error" &&
  (contentText(content).trim() !== "" || toolCallsIn(content).length > 0);

/** In a user's turn, so that neither the user's words nor a tool's gain the system prompt's authority. */
function withCorrection(params: GuardedParams, { claim, fact }: Conflict): GuardedParams {
  const text = [
    "This note is from an automatic check, and the user does not see it.",
    `The user said: ${JSON.stringify(claim)}`,
    `That conflicts with this fact: ${JSON.stringify(fact)}`,
    "Answer the user's last message. Tell them what is so, and do nothing that rests on their mistake.",
  ].join("\n");
  return {
    ...params,
    prompt: [...asList(params.prompt), { role: "user", content: [{ type: "text", text }] }],
  };
}

/** Both replies were paid for. The SDK's counts are nested, and differ between its releases. */
function addCounts(one: unknown, other: unknown): unknown {
  if (typeof one === "number" && typeof other === "number") return one + other;
  if (!isRow(one) || !isRow(other)) return other ?? one;
  const names = Object.keys({ ...one, ...other });
  return Object.fromEntries(names.map((name) => [name, addCounts(one[name], other[name])]));
}
