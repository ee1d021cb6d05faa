import type { Command } from "commander";
import type { Split } from "../../wasm/pushback.js";
import type { GraderFlags } from "./grader.js";
import * as shared from "./options.js";
import { option, whole } from "./options.js";
import { note } from "./terminal.js";

const REMOTE_CONCURRENCY = 32;

interface ServeFlags extends GraderFlags {
  port: number;
  host: string;
  token?: string;
  public?: boolean;
  cors?: string;
  corpus?: string;
  /** Files. */
  facts?: string[];
  split?: Split;
  turns: number;
}

async function serve(flags: ServeFlags): Promise<void> {
  const [{ listen }, { openGrader }, { openCorpus }, { readFacts }] = await Promise.all([
    import("../server/listen.js"),
    import("./grader.js"),
    import("./corpus.js"),
    import("./facts.js"),
  ]);
  const corpus = await openCorpus(flags.corpus);
  const facts = await readFacts(flags.facts ?? []);
  const { grader, threads, remote } = await openGrader(flags, Infinity);
  const { url, close } = await listen({
    ...flags,
    cors: flags.cors?.split(","),
    corpus,
    facts,
    grader,
    // One to work on and one waiting, so that no thread idles.
    concurrency: Math.max(2 * threads, remote ? REMOTE_CONCURRENCY : 0),
    log: note,
  });
  // Requests under way are finished. A second signal ends the process at once.
  process.once("SIGINT", close).once("SIGTERM", close);
  console.log(
    `Serving ${grader.info.grader} rewards at ${url} (${flags.token?.trim() ? "token needed" : "no token"})`,
  );
}

export function addServe(program: Command): void {
  const command = program.command("serve").description("serve grades, rewards and episodes over HTTP");
  const options = [
    whole("--port <n>", "0 picks a free one", 0, 65_535).default(8787),
    option("--host <address>", "any but loopback needs a token or --public").default("127.0.0.1"),
    option("--token <token>", "what clients must send").env("PUSHBACK_TOKEN"),
    option("--public", "with no token, serve anyone who can reach the port"),
    option("--cors <origins>", "pages that may call, with commas between").env("PUSHBACK_CORS"),
    shared.corpus,
    shared.facts,
    option("--split <name>", "where episodes are drawn from (default: both)").choices(["train", "test"]),
    whole("--turns <n>", "the most replies in an episode").default(1),
    ...shared.grader,
  ];
  for (const each of options) command.addOption(each);
  command.action(serve);
}
