export { type GuardMark, guardMiddleware, type GuardMiddlewareOptions } from "./ai/guard.js";
export { type Middleware, pushbackMiddleware } from "./ai/middleware.js";
export { aiPolicy, type Generate } from "./ai/policy.js";
export type { ScorerOptions } from "./scoring.js";
