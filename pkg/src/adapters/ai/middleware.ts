import { errorGrade, type Grade } from "../../api/grader.js";
import { messageOf } from "../../errors.js";
import { createScoring, type ScorerOptions } from "../scoring.js";
import { contentText } from "../text.js";
import { type FinishReason, finishReasonOf } from "./finish.js";

// Only what is read is typed, and the rest passes through, so that one middleware fits several releases of the SDK.
interface Params {
  prompt: unknown;
  providerOptions?: Record<string, unknown>;
}

interface Finished {
  finishReason?: FinishReason;
  providerMetadata?: object;
}

type StreamPart = Finished & { type: string; delta?: string };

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
  const scoring = createScoring(options);

  // Called before the model is, so that a mistake in the set-up costs no tokens.
  async function prepare({ prompt, providerOptions }: Params) {
    const { grader, known } = await scoring.prepare({
      input: prompt,
      references: [providerOptions?.pushback],
    });
    return async <End extends Finished>(end: End, response: string): Promise<End> => {
      const finish_reason = finishReasonOf(end.finishReason);
      if (finish_reason === "tool_calls") return end; // The reply comes in a later step.
      const failed = (reason: unknown): Promise<Grade> => errorGrade(grader.info, messageOf(reason));
      // A reply that has been paid for is never lost to a failure of the grader.
      const pushback = await (finish_reason === "error"
        ? failed("the model stopped with an error")
        : grader.grade({ ...known, response, finish_reason }).catch(failed));
      return { ...end, providerMetadata: { ...end.providerMetadata, pushback } };
    };
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, params }) {
      const withGrade = await prepare(params);
      const result = await doGenerate();
      return withGrade(result, contentText(result.content));
    },
    async wrapStream({ doStream, params }) {
      const withGrade = await prepare(params);
      const result = await doStream();
      let response = "";
      const grading = new TransformStream<StreamPart, StreamPart>({
        async transform(part, controller) {
          if (part.type === "text-delta") response += part.delta;
          controller.enqueue(part.type === "finish" ? await withGrade(part, response) : part);
        },
      });
      return { ...result, stream: result.stream.pipeThrough(grading) };
    },
  };
}
