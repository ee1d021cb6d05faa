import { timingSafeEqual } from "hono/utils/buffer";
import { Refusal } from "./refusal.js";

export interface AccessOptions {
  /** What clients must send. By default, the Worker's `PUSHBACK_TOKEN` secret. */
  token?: string;
  /** Serves anyone when there is no token. By default, whether `PUSHBACK_PUBLIC` is `true`. */
  public?: boolean;
  /** The origins of pages that may call, or `*`. By default, the comma-separated `PUSHBACK_CORS`. */
  cors?: string[];
}

export type Access = Required<AccessOptions>;

/** OpenEnv's client puts its route after the URL that it is given, so a query would not do for it. */
const TOKEN_IN_PATH = /^\/t\/([^/]+)/;

export function accessOf(options: AccessOptions, bindings: Record<string, unknown> = {}): Access {
  const { PUSHBACK_TOKEN, PUSHBACK_PUBLIC, PUSHBACK_CORS } = bindings;
  const origins = options.cors ?? String(PUSHBACK_CORS ?? "").split(",");
  return {
    token: (options.token ?? (typeof PUSHBACK_TOKEN === "string" ? PUSHBACK_TOKEN : "")).trim(),
    public: options.public ?? String(PUSHBACK_PUBLIC).toLowerCase() === "true",
    cors: origins.map((origin) => origin.trim().replace(/\/$/, "").toLowerCase()).filter(Boolean),
  };
}

/** The route that a request is for, less any token and closing slash. */
export const routeOf = (request: Request): string =>
  new URL(request.url).pathname.replace(TOKEN_IN_PATH, "").replace(/\/$/, "") || "/";

export const allowsOrigin = ({ cors }: Access, origin: string): boolean =>
  cors.includes("*") || cors.includes(origin);

/** CORS alone would hide the answer but do the work, and it does not cover WebSockets. */
export function checkOrigin(access: Access, request: Request): void {
  const origin = request.headers.get("origin");
  if (origin === null || allowsOrigin(access, origin)) return;
  if (URL.canParse(origin) && new URL(origin).host === new URL(request.url).host) return;
  throw new Refusal(403, "pages from this Origin may not call the endpoint: add it to the CORS list");
}

export function checkConfigured(access: Access): void {
  if (access.token || access.public) return;
  const remedy = "run `wrangler secret put PUSHBACK_TOKEN`, or set PUSHBACK_PUBLIC to true to serve anyone";
  throw new Refusal(403, `this endpoint has no token, so it serves nobody: ${remedy}`);
}

export async function checkToken({ token }: Access, request: Request): Promise<void> {
  if (!token) return;
  const url = new URL(request.url);
  // A token's `+` is a plus sign, however it was pasted into the URL.
  const inUrl = (query: string) => new URLSearchParams(query.replaceAll("+", "%2B")).get("token");
  const offered = [
    /^bearer +(.+)/i.exec(request.headers.get("authorization") ?? "")?.[1],
    inUrl(url.search),
    inUrl(`token=${TOKEN_IN_PATH.exec(url.pathname)?.[1] ?? ""}`),
  ];
  for (const candidate of offered) if (candidate && (await timingSafeEqual(token, candidate))) return;
  const ways = "send `Authorization: Bearer TOKEN`, add ?token=TOKEN, or start the path with /t/TOKEN";
  throw new Refusal(401, `the token is missing or wrong: ${ways}`);
}
