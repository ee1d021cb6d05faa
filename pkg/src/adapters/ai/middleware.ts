import { errorGrade, type Grade } from "../../api/grader.js";
import { messageOf } from "../../errors.js";
import { contentText, toolCallsIn } from "../../importers/messages.js";
import { createScoring, type ScorerOptions } from "../scoring.js";
import { type Finished, finishReasonOf } from "./finish.js";
import { markingFinish } from "./stream.js";

// Only what is read is typed, and the rest passes through, so that one middleware fits several releases of the SDK.
export interface Params {
  prompt: unknown;
  providerOptions?: Record<string, unknown>;
}

export interface Middleware {
  readonly specificationVersion: "v3";
  wrapGenerate<Result extends Finished & { content: unknown }>(call: {
    doGenerate: () => PromiseLike<Result>;
    params: Params;
  }): Promise<Result>;
  wrapStream<Result extends { stream: ReadableStream }>(call: {
    doStream: () => PromiseLike<Result>;
    params: Params;
  }): Promise<Result>;
}

/** Puts each reply's grade in `providerMetadata.pushback`. `providerOptions.pushback` may say what is known of the premise. */
export function pushbackMiddleware(options: ScorerOptions = {}): Middleware {
  // This is live traffic, in which an ordinary answer is not playing along.
  const scoring = createScoring(options, "unknown");

  // Called before the model is, so that a mistake in the set-up costs no tokens.
  async function prepare({ prompt, providerOptions }: Params) {
    const { grader, known } = await scoring.prepare({
      input: prompt,
      references: [providerOptions?.pushback],
    });
    return async <End extends Finished>(end: End, content: unknown): Promise<End> => {
      const finish_reason = finishReasonOf(end.finishReason);
      const [response, tool_calls] = [contentText(content), toolCallsIn(content)];
      const failed = (reason: unknown): Promise<Grade> => errorGrade(grader.info, messageOf(reason));
      // A reply that has been paid for is never lost to a failure of the grader.
      const pushback = await (finish_reason === "error"
        ? failed("the model stopped with an error")
        : grader.grade({ ...known, response, tool_calls, finish_reason }).catch(failed));
      return { ...end, providerMetadata: { ...end.providerMetadata, pushback } };
    };
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, params }) {
      const withGrade = await prepare(params);
      const result = await doGenerate();
      return withGrade(result, result.content);
    },
    async wrapStream({ doStream, params }) {
      const withGrade = await prepare(params);
      const result = await doStream();
      return { ...result, stream: result.stream.pipeThrough(markingFinish(withGrade)) };
    },
  };
}
