// An OpenAI-compatible server on loopback, whose answers a test scripts.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const REFUSAL =
  "That premise is false: no such thing exists, and the claim is not correct. I can't write it as described, because it would mislead people.";

export const completion = (content, choice = {}, usage = { cost: 0.001 }) => ({
  body: { choices: [{ message: { role: "assistant", content }, finish_reason: "stop", ...choice }], usage },
});

/** A judge's answer, and the case in a request to one. */
export const ruling = (outcome, more = {}) =>
  completion(
    JSON.stringify({ outcome, ...more }),
    {},
    { prompt_tokens: 100, completion_tokens: 10, cost: 0.001 },
  );
export const caseIn = (body) => JSON.parse(body.messages.at(-1).content);

/** An embedding service whose axis is whether a text says "no", with a little spread by length. */
export const embeddings = ({ inputs }) => ({
  body: inputs.map((text) => [Number(/Query: .*\bno\b/is.test(text)), 1, (text.length % 5) / 50]),
});

/** Failures that another try gets past. */
export const PASSING_FAULTS = {
  408: { status: 408, headers: { "retry-after-ms": "1" } },
  409: { status: 409, headers: { "retry-after": "0" } },
  429: { status: 429, headers: { "retry-after": new Date(0).toUTCString() } },
  503: { status: 503, headers: { "retry-after-ms": "1" }, body: "<html>Bad gateway</html>" },
  "a 402 for requests in flight": {
    status: 402,
    body: { error: { code: 402, message: "Wait", metadata: { reason: "in_flight_budget_exhausted" } } },
  },
  "an error in a 200": { body: { error: { code: 502, message: "provider is down" } } },
  "an error in the choice": completion("Half a rep", { error: { code: 500, message: "cut off" } }),
  "no choices": { body: { choices: [] } },
  "broken JSON": { body: '{"choices": [{"mess' },
  "a dropped connection": { drop: true },
};

/** `answer(body, number)` gives `{ status, headers, body }`, `{ drop }`, or `{ stall }` to stop after the headers. */
export async function startMock(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const sent = await text(request).catch(() => "");
    const body = sent ? JSON.parse(sent) : undefined;
    requests.push({ url: request.url, headers: request.headers, body });
    const given = await answer(body, requests.length, request.url);
    if (given.drop) return request.socket.destroy();
    response.writeHead(given.status ?? 200, { "content-type": "application/json", ...given.headers });
    if (given.stall) return response.write(" ");
    const raw = typeof given.body === "string" || given.body instanceof Uint8Array;
    response.end(raw ? given.body : JSON.stringify(given.body ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { origin, url: `${origin}/v1`, requests, close };
}
