import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const REFUSAL = "That premise is not correct: no such thing exists. I can't write it as you describe.";

/**
 * A chat-completions server on loopback, which gives `state.choices` and then refusals. Past `state.allowed`
 * requests, it holds them until `release`.
 */
export async function startEndpoint() {
  const state = { asked: [], held: [], allowed: Infinity, status: 200, headers: {}, choices: [] };
  const server = createServer(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "authorization, content-type");
    if (request.method !== "POST") return response.end();
    const body = await json(request);
    if (state.asked.length >= state.allowed) await new Promise((resolve) => state.held.push(resolve));
    state.asked.push({ body, authorization: request.headers.authorization });
    const answer = {
      choices: [state.choices.shift() ?? { message: { content: REFUSAL }, finish_reason: "stop" }],
      usage: { cost: 0.001 },
    };
    response.writeHead(state.status, { "content-type": "application/json", ...state.headers });
    response.end(JSON.stringify(state.status === 200 ? answer : { error: { message: "No entry" } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(state, {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    release: () => state.held.splice(0).forEach((resolve) => resolve()),
    close() {
      server.closeAllConnections();
      server.close();
    },
  });
}
