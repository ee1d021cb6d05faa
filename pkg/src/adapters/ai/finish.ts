/** A string in the SDK's results, and an object in what its models return. */
export type FinishReason = string | { unified: string };

/** A whole result, or a stream's last part. */
export interface Finished {
  finishReason?: FinishReason;
  providerMetadata?: object;
  usage?: unknown;
}

/** As chat completions spell it: `content_filter` for `content-filter`. */
export const finishReasonOf = (reason: FinishReason | undefined): string | undefined =>
  (typeof reason === "object" ? reason.unified : reason)?.replaceAll("-", "_");
