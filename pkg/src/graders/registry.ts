import type { GraderDefinition, WeightsOptions } from "./definition.js";
import { halbench, type HalbenchOptions } from "./halbench.js";
import { judge, type JudgeGraderOptions } from "./judge/index.js";
import { lite } from "./lite.js";
import { stance } from "./stance.js";

export const GRADERS = { stance, lite, halbench, judge };
export type GraderName = keyof typeof GRADERS;
export type ModelOptions = WeightsOptions & HalbenchOptions & JudgeGraderOptions;

export const GRADER_NAMES = Object.keys(GRADERS) as [GraderName, ...GraderName[]];
export const DEFAULT_GRADER: GraderName = "stance";

/** Empty for a name that is no grader's, such as an endpoint's URL. */
export const traitsOf = (name: string): Partial<GraderDefinition<ModelOptions>> =>
  Object.hasOwn(GRADERS, name) ? GRADERS[name as GraderName] : {};

/** The default, unless the options name a model that only another grader takes. */
export const graderImpliedBy = (options: ModelOptions): GraderName =>
  [DEFAULT_GRADER, ...GRADER_NAMES].find((name) =>
    traitsOf(name).modelOptions?.some((option) => options[option]),
  ) ?? DEFAULT_GRADER;
