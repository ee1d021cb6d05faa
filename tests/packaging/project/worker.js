import { gradeSamples } from "./samples.js";

export default {
  async fetch(request) {
    const grader = new URL(request.url).searchParams.get("grader");
    return Response.json(await gradeSamples(grader ? { grader } : undefined));
  },
};
