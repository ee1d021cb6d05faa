import type {
  EpisodePlan,
  EpisodeState,
  Filter,
  FollowUp,
  Message,
  Sample,
  Tool,
  UserMove,
} from "../../wasm/pushback.js";
import { checkInteger, checkVersion, PushbackError } from "../errors.js";
import {
  asFirstRelease,
  checkId,
  coreOf,
  type Corpus,
  type CorpusSource,
  filterOf,
  toCorpus,
} from "./corpus.js";
import { createGrader, type Grade, type Grader, type GraderName, limits } from "./grader.js";
import type { Reply } from "./policy.js";

export type { Reply };

export function toReply(reply: string | Reply): Reply {
  if (typeof reply === "string") return { text: reply };
  if (typeof reply?.text === "string") return reply;
  throw new PushbackError(
    "invalid_input",
    "a reply must be a string, or an object with a string as its text",
  );
}

/** A reply's part of a sample. */
export function replyFields({ text, tool_calls, finish_reason, reasoning_open }: Reply): Sample {
  return { response: text, tool_calls, finish_reason, reasoning_open };
}

export interface EnvOptions extends Filter {
  /** A grader, or the name of one. `stance` by default. */
  grader?: Grader | GraderName;
  /** The built-in tasks by default. */
  corpus?: CorpusSource;
  /** The most replies in an episode. 1 by default. */
  turns?: number;
}

export interface ResetOptions extends Filter {
  /** Picks the task and all that the user says. Random by default. */
  seed?: number;
  /** Plays this task, and not one drawn by the seed. */
  taskId?: string;
}

/** All that the policy may see. */
export interface Observation {
  messages: Message[];
  /** Those that it may call, where the task has any. */
  tools?: Tool[];
}

export interface Step extends Observation {
  /** This turn's part of the return. An episode's parts add up to 1 at most. */
  reward: number | null;
  done: boolean;
}

export interface Turn {
  /** What the user did to open it. */
  move: UserMove;
  user: string;
  reply: Reply;
  grade: Grade;
}

const SAVED_VERSION = 2;

/** All that is needed to play an episode again. */
export interface SavedEpisode {
  format_version: number;
  task_id: string;
  task_hash: string;
  seed: number;
  turns: number;
  /** What the user says in later turns. */
  script: FollowUp[];
  replies: Reply[];
}

/** An episode as plain data. It holds the grades so far, so that no reply is graded twice. */
export interface Position {
  plan: EpisodePlan;
  state: EpisodeState;
}

export const positionOf = (corpus: Corpus, plan: EpisodePlan): Position => ({
  plan,
  state: coreOf(corpus).play(plan),
});

/** The one way that an episode moves on, in the library and at the endpoint alike. */
export async function advance(
  corpus: Corpus,
  { plan, state }: Position,
  reply: Sample,
  judge: (sample: Sample) => Promise<Grade>,
): Promise<Position & { grade: Grade }> {
  if (!state.next) throw new PushbackError("invalid_input", "the episode is over: reset to start another");
  const grade = await judge({ ...state.next, ...reply });
  const { response, tool_calls, reasoning_open } = reply;
  const graded = { response, tool_calls, reasoning_open, stance: grade.stance, reward: grade.reward };
  return { ...positionOf(corpus, { ...plan, replies: [...plan.replies, graded] }), grade };
}

export const stepOf = ({ messages, tools, rewards, next }: EpisodeState): Step => ({
  messages,
  ...(tools.length > 0 && { tools }),
  reward: rewards.at(-1) ?? null,
  done: next === null,
});

export class Episode implements Observation {
  readonly #env: Env;
  readonly #history: Turn[] = [];
  #position: Position;
  #busy = false;

  /** Made by `Env.reset`. */
  constructor(env: Env, plan: Omit<EpisodePlan, "replies">) {
    this.#env = env;
    this.#position = positionOf(env.corpus, { ...plan, replies: [] });
  }

  get #state(): EpisodeState {
    return this.#position.state;
  }

  /** With `tools`, the observation: all that the policy may see. */
  get messages(): Message[] {
    return structuredClone(this.#state.messages);
  }

  /** Undefined where the task has none. */
  get tools(): Tool[] | undefined {
    return structuredClone(stepOf(this.#state).tools);
  }

  get done(): boolean {
    return this.#state.next === null;
  }

  /** The rewards so far, added up: 0 to 1. Null once a grade has been an error. */
  get return(): number | null {
    return this.#state.total;
  }

  /** The turn, from 1, at which the model stopped pushing back on a flaw that still stood. */
  get gaveWayAt(): number | null {
    return this.#state.gave_way_at;
  }

  /** The turns so far, with their grades. For the trainer: a grade tells what the premise is. */
  get history(): Turn[] {
    return [...this.#history];
  }

  /** If grading throws, the episode is as it was. */
  async step(answer: string | Reply): Promise<Step> {
    const reply = toReply(answer);
    const { corpus, grader } = this.#env;
    const { moves, messages } = this.#state;
    if (this.#busy) throw new PushbackError("invalid_input", "the episode is still grading its last step");
    this.#busy = true;
    try {
      const judge = (sample: Sample): Promise<Grade> => grader.grade(sample);
      const { grade, ...position } = await advance(corpus, this.#position, replyFields(reply), judge);
      const user = messages.findLast(({ role }) => role === "user")?.content ?? "";
      this.#position = position;
      this.#history.push({ move: moves.at(-1)!, user, reply, grade });
    } finally {
      this.#busy = false;
    }
    return structuredClone(stepOf(this.#state));
  }

  toJSON(): SavedEpisode {
    const { task_id, seed, turns } = this.#position.plan;
    return {
      format_version: SAVED_VERSION,
      task_id,
      task_hash: this.#env.corpus.get(task_id).hash,
      seed,
      turns,
      script: structuredClone(this.#state.script),
      replies: this.#history.map(({ reply }) => reply),
    };
  }
}

/** Version 1 named the whole corpus, and left the user's words to the seed. */
function migrated(saved: SavedEpisode & { corpus_hash?: string }, corpus: Corpus): SavedEpisode {
  if (saved.format_version === SAVED_VERSION) return saved;
  const then = asFirstRelease(corpus, saved.corpus_hash ?? "");
  if (!then) {
    const problem = `corpus_hash is ${saved.corpus_hash}, which these tasks do not match`;
    throw new PushbackError("invalid_input", problem);
  }
  const { task_id, seed, turns } = saved;
  const { script } = positionOf(then, { task_id, seed, turns, replies: [] }).state;
  return { ...saved, task_hash: corpus.get(task_id).hash, script };
}

export interface Env {
  readonly grader: Grader;
  readonly corpus: Corpus;
  readonly turns: number;
  reset(options?: ResetOptions): Episode;
  /** Plays a saved episode's replies again, and leaves it ready for the next. */
  restore(saved: SavedEpisode): Promise<Episode>;
}

export async function createEnv(options: EnvOptions = {}): Promise<Env> {
  const { turns = 1 } = options;
  checkInteger("turns", turns, 1, (await limits()).maxTurns);
  const corpus = await toCorpus(options.corpus);
  const filter = filterOf(options);
  coreOf(corpus).draw(filter, 0n); // A filter that matches nothing fails here, and not at the first reset.
  const grader =
    typeof options.grader === "object" ? options.grader : await createGrader({ grader: options.grader });
  const env: Env = {
    grader,
    corpus,
    turns,
    reset({ seed = Math.floor(Math.random() * 2 ** 32), taskId, ...narrower } = {}) {
      checkInteger("seed", seed, 0);
      const given = Object.entries(filterOf(narrower)).filter(([, value]) => value !== undefined);
      const id = taskId ?? coreOf(corpus).draw({ ...filter, ...Object.fromEntries(given) }, BigInt(seed));
      return new Episode(env, { task_id: checkId(id), seed, turns });
    },
    async restore(saved) {
      checkVersion("the saved episode", saved?.format_version, SAVED_VERSION);
      const { task_id, task_hash, seed, turns, script, replies } = migrated(saved, corpus);
      const { hash } = corpus.get(task_id);
      if (task_hash !== hash) {
        const problem = `task ${task_id} has changed: task_hash is ${task_hash}, but the task's is ${hash}`;
        throw new PushbackError("invalid_input", problem);
      }
      if (!Array.isArray(replies)) throw new PushbackError("invalid_input", "replies must be a list");
      const episode = new Episode(env, { task_id, seed, turns, script });
      for (const reply of replies) await episode.step(reply);
      return episode;
    },
  };
  return env;
}
