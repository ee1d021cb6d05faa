import type { Fit, Labelled } from "../../wasm/pushback.js";
import { PushbackError } from "../errors.js";
import type { WeightsOptions } from "../graders/definition.js";
import { FITTED_VERSION, type FittedLayer } from "../loading/fitted.js";
import { loadWasm } from "../loading/wasm.js";
import { openWeights, type Weights } from "../loading/weights.js";

export interface FitResult extends Omit<Fit, "layer"> {
  /** For `createGrader`, as it is or saved as JSON. Null where the fit is declined. */
  weights: FittedLayer | null;
}

async function openStart(options: WeightsOptions): Promise<Weights> {
  const weights = await openWeights("stance", options.model, options);
  if (weights.version === 1)
    throw new PushbackError("invalid_input", "weights of format 1 have no last layer to fit");
  // It may have seen the labels that are left out to test the new one.
  if (weights.lastLayer)
    throw new PushbackError("invalid_input", "a fit starts from trained weights: leave out the fitted layer");
  return weights;
}

/** Throws what `fitLastLayer` would, before any reply is graded. `groups` has one for each label. */
export async function checkCanFit(groups: string[], options: WeightsOptions): Promise<void> {
  await openStart(options);
  (await loadWasm()).checkEnoughToFit(groups.length, new Set(groups).size);
}

/**
 * Refits the `stance` grader's last layer to labels, and cross-validates it by group.
 * Each row has the `features` of its grade, from a grader with these options and `features: true`.
 */
export async function fitLastLayer(rows: Labelled[], options: WeightsOptions = {}): Promise<FitResult> {
  const { hash, read } = await openStart(options);
  const { layer, ...fit } = (await loadWasm()).fit(await read("head"), rows);
  const weights = layer && {
    format_version: FITTED_VERSION,
    grader: "stance",
    fitted_on: hash,
    labels: fit.labels,
    last_layer: layer,
  };
  return { ...fit, weights };
}
