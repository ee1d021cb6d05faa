export { type AuditOptions, type AuditResult, auditRewards } from "./api/audit.js";
export { baselines } from "./api/baselines.js";
export {
  type Corpus,
  type CorpusSource,
  createCorpus,
  type Domain,
  licenceNotice,
  type Mechanism,
} from "./api/corpus.js";
export { createEmbedder, type Embedder, type EmbedderOptions } from "./api/embedder.js";
export {
  createEnv,
  type Env,
  type EnvOptions,
  type Episode,
  type Reply,
  type ResetOptions,
} from "./api/env.js";
export type { Observation, SavedEpisode, Step, Turn } from "./api/env.js";
export {
  evaluate,
  type EvaluateOptions,
  failureOf,
  type Policy,
  type PolicyContext,
  type Progress,
  type ReplyStore,
  type Run,
  type Slot,
} from "./api/evaluate.js";
export { fitLastLayer, type FitResult } from "./api/fit.js";
export {
  createGrader,
  type Grade,
  type Grader,
  type GraderInfo,
  type GraderName,
  type GraderOptions,
  limits,
  withJudge,
} from "./api/grader.js";
export type { JudgeUsage } from "./graders/definition.js";
export type { JudgeOptions } from "./graders/judge/index.js";
export {
  calibrate,
  type CalibrateOptions,
  type HalbenchOptions,
  type ReferenceParagraph,
} from "./graders/halbench.js";
export { createGuard, type Guard, type GuardCheck, type GuardInput, type GuardOptions } from "./api/guard.js";
export type { ResultRow, TurnColumns } from "./api/rows.js";
export { type Selection, selectTasks, type TaskRecord } from "./api/selection.js";
export { toScoredRows } from "./api/scored.js";
export {
  agreement,
  compare,
  gate,
  type GateOptions,
  type NamedRows,
  summarize,
  type SummaryOptions,
} from "./api/stats.js";
export type { Backend, BackendChoice } from "./embedding/engine.js";
export { type ErrorCode, PushbackError } from "./errors.js";
export type { LoadProgress } from "./loading/download.js";
export type { FittedLayer } from "./loading/fitted.js";
export { wasmMemory } from "./loading/wasm.js";
export { type Flagged, flaggedReplies } from "./pipeline/flagged.js";
export { type GroupOptions, groupRuns, type RunSource, type ScoredRun } from "./pipeline/group.js";
export { type ScoredReply, type ScoreOptions, scoreRows } from "./pipeline/score.js";
export type {
  Agreement,
  Audit,
  Calibration,
  Comparison,
  Conflict,
  Contrast,
  Endpoints,
  Estimate,
  Figures,
  Filter,
  FollowUp,
  Gate,
  Labelled,
  Message,
  Metric,
  Missing,
  Outcome,
  Pattern,
  Pooling,
  Premise,
  Sample,
  ScoredRow,
  ScoredSentence,
  SentenceRole,
  Split,
  Stance,
  Status,
  Summary,
  Task,
  Tool,
  ToolCall,
  UserMove,
} from "../wasm/pushback.js";
