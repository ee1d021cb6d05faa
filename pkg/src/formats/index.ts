export { reportMarkdown } from "./markdown.js";
export { DOMAIN_NAMES, MECHANISM_NAMES } from "./names.js";
export { type ResponseRow, responseRow, type RunSettings } from "./responses.js";
