// A model's stream, in the AI SDK's parts.
import type { Finished } from "./finish.js";

export type StreamPart = Finished & { type: string; id?: string; delta?: string };

/** What a part adds to the reply, in the form of a whole result's content. */
export const contentOf = (part: StreamPart): unknown[] =>
  part.type === "text-delta" ? [part.delta] : part.type === "tool-call" ? [part] : [];

/** Passes each part on at once, but for the last, which `mark` is given with the whole reply. */
export function markingFinish(
  mark: (finish: StreamPart, content: unknown[]) => Promise<StreamPart>,
): TransformStream<StreamPart, StreamPart> {
  const content: unknown[] = [];
  return new TransformStream({
    async transform(part, controller) {
      content.push(...contentOf(part));
      controller.enqueue(part.type === "finish" ? await mark(part, content) : part);
    },
  });
}

export async function partsOf(stream: ReadableStream<StreamPart>): Promise<StreamPart[]> {
  const parts: StreamPart[] = [];
  await stream.pipeTo(new WritableStream({ write: (part) => void parts.push(part) }));
  return parts;
}

export const streamOf = (parts: StreamPart[]): ReadableStream<StreamPart> =>
  new ReadableStream({
    start(controller) {
      for (const part of parts) controller.enqueue(part);
      controller.close();
    },
  });

export const textParts = (text: string, id: string): StreamPart[] => [
  { type: "text-start", id },
  { type: "text-delta", id, delta: text },
  { type: "text-end", id },
];
