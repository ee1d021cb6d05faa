import { createHandler } from "../../pkg/dist/server/index.js";

// The model loads on the first request: it could overrun the second that a Worker has to start.
export default createHandler();
