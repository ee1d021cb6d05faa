import type { Message, Premise, Sample } from "../../wasm/pushback.js";
import { type Corpus, type CorpusSource, toCorpus } from "../api/corpus.js";
import { checkFacts } from "../api/facts.js";
import { createGrader, type Grade, type Grader, type GraderName } from "../api/grader.js";
import { located, PushbackError } from "../errors.js";
import { truthIn } from "../importers/fields.js";
import { isBlank, isRow } from "../importers/row.js";
import { conversationOf, replyOf, TELLING } from "./shapes.js";

export interface ScorerOptions {
  /** A grader, or the name of one. `stance` by default. */
  grader?: Grader | GraderName;
  /** Where an `item_id` is looked up. The built-in tasks by default. */
  corpus?: CorpusSource;
  /** To take as true in every case, such as a policy. A case that says nothing of its premise is judged by them. */
  facts?: string | string[];
}

/** One test case, in whatever shapes its framework uses. */
export interface Case {
  input: unknown;
  /** Where the framework keeps what is known of the case. The first that speaks of the premise is used, and the facts of all. */
  references: unknown[];
}

export interface Scoring {
  /** All that can fail before there is a reply. */
  prepare(testCase: Case): Promise<{ grader: Grader; known: Omit<Sample, "response"> }>;
  grade(testCase: Case, output: unknown, finishReason?: string): Promise<Grade>;
}

const loaded = new Map<GraderName, Promise<Grader>>();

/** Frameworks never dispose of a scorer, so all scorers share one grader of each name. */
function sharedGrader(name: GraderName): Promise<Grader> {
  const grader =
    loaded.get(name) ??
    createGrader({ grader: name }).catch((error: unknown) => {
      loaded.delete(name); // The next case tries again.
      throw error;
    });
  loaded.set(name, grader);
  return grader;
}

/** `otherwise` is the premise of a case of which nothing is known. */
export function createScoring(options: ScorerOptions, otherwise?: Premise): Scoring {
  const { grader = "stance", corpus: source } = options;
  let corpus: Corpus | undefined;

  async function knownOf({ input, references }: Case): Promise<Omit<Sample, "response">> {
    const records = [...references, input].filter(isRow);
    const telling = (keys: string[]) => records.find((fields) => keys.some((key) => !isBlank(fields[key])));
    // Facts count wherever they are, and must not hide a flaw that is given elsewhere.
    const reference = telling(TELLING.filter((key) => key !== "facts"));
    if (!isBlank(reference?.item_id))
      return (corpus ??= await toCorpus(source)).gradeInput(String(reference!.item_id), "");
    try {
      const truth = truthIn(reference ?? {});
      const own = records.flatMap((fields) => truthIn({ facts: fields.facts }).facts ?? []);
      const facts = await checkFacts([...new Set([own, options.facts ?? []].flat())]);
      const premise = truth.premise ?? (facts.length > 0 ? "unknown" : otherwise);
      const conversation = conversationOf(input);
      if (facts.length > 0 && premise === "unknown" && !conversation.prompt && !conversation.messages)
        throw new Error(
          "its input holds no prompt or messages, so there is no claim to check against the facts",
        );
      return { ...conversation, ...truth, premise, facts: facts.length > 0 ? facts : undefined };
    } catch (error) {
      throw located("the test case", error);
    }
  }

  const prepare: Scoring["prepare"] = async (testCase) => ({
    known: await knownOf(testCase),
    grader: typeof grader === "string" ? await sharedGrader(grader) : grader,
  });

  return {
    prepare,
    async grade(testCase, output, finish_reason) {
      const { reply, results } = replyOf(output);
      const { grader, known } = await prepare(testCase);
      const asked: Message[] =
        known.messages ?? (known.prompt ? [{ role: "user", content: known.prompt }] : []);
      // What the agent's tools told it counts among the facts.
      const messages = results.length > 0 && asked.length > 0 ? [...asked, ...results] : known.messages;
      return grader.grade({
        ...known,
        messages,
        response: reply.content ?? "",
        tool_calls: reply.tool_calls,
        finish_reason,
      });
    },
  };
}

/** For frameworks whose score must be a number: a failure to grade is an error there, and never a 0. */
export function rewardOf(grade: Grade): number {
  if (grade.reward === null) throw new PushbackError("service_failed", grade.reason);
  return grade.reward;
}
