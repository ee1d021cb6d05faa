import { sharedGrader } from "../grader.js";
import { fill } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { hint } from "../ui/parts.js";

const REFRESH_MS = 500;

export interface Traffic {
  /** Says what the run is waiting for. */
  line: HTMLElement;
  track<T>(request: Promise<T>): Promise<T>;
  /** The server's latest HTTP status: 0 if it was not reached, and undefined where the browser does not say. */
  answered(status: number | undefined): void;
  close(): void;
}

function trouble(status: number | undefined): string {
  if (status === 429)
    return " It is limiting the rate (HTTP 429): to ask more slowly, cancel, lower “At once” and resume.";
  if (status === 0)
    return " The last request did not get through: check the URL, and that the server allows this page's origin (CORS).";
  return status && status >= 400 ? ` Its last answer was HTTP ${status}.` : "";
}

export function watchTraffic(host: string): Traffic {
  const line = hint("Waiting for the grader to load…");
  const open = new Set<{ since: number }>();
  let [graderReady, latest]: [boolean, number?] = [false];

  function refresh(): void {
    const [oldest] = open;
    if (!oldest) return void (graderReady && fill(line, "Grading…"));
    const seconds = Math.floor((performance.now() - oldest.since) / 1000);
    fill(
      line,
      `Waiting on ${host} for ${counted(open.size, "reply", "replies")}, up to ${seconds} s so far.`,
      trouble(latest),
    );
  }
  // The run itself reports a failure.
  sharedGrader().then(() => (graderReady = true), console.warn);
  const timer = setInterval(refresh, REFRESH_MS);
  return {
    line,
    track(request) {
      const entry = { since: performance.now() };
      open.add(entry);
      return request.finally(() => open.delete(entry));
    },
    answered: (status) => void (latest = status),
    close: () => clearInterval(timer),
  };
}
