import type { JudgeUsage } from "../definition.js";

export const NO_USAGE: JudgeUsage = {
  requests: 0,
  cached: 0,
  prompt_tokens: 0,
  completion_tokens: 0,
  cost: 0,
};

export const addUsage = (one: JudgeUsage, other: JudgeUsage = NO_USAGE): JudgeUsage => ({
  requests: one.requests + other.requests,
  cached: one.cached + other.cached,
  prompt_tokens: one.prompt_tokens + other.prompt_tokens,
  completion_tokens: one.completion_tokens + other.completion_tokens,
  cost: one.cost === null || other.cost === null ? null : one.cost + other.cost,
});
