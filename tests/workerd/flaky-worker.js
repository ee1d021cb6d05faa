// A Worker whose first load fails, and whose loads are slow enough for requests to overlap them.
import { createGrader } from "pushback-env";
import { createHandler } from "pushback-env/server";

let loads = 0;

const handler = createHandler({
  public: true,
  async grader() {
    if (++loads === 1) throw new Error("the first load fails");
    await new Promise((resolve) => setTimeout(resolve, 500));
    return createGrader();
  },
});

export default {
  fetch: (request, ...rest) =>
    request.url.endsWith("/loads") ? Response.json(loads) : handler.fetch(request, ...rest),
};
