// One file, so that the app is built once: Vite allows a project only one build at a time.
import { describe } from "vitest";
import "./app/site.js";

describe("The flows", () => import("./app/flows.js"));
describe("The pages", () => import("./app/pages.js"));
describe("Run", () => import("./app/run.js"));
describe("Results", () => import("./app/results.js"));
describe("In Firefox", () => import("./app/firefox.js"));
// Last, since it stops the server.
describe("The shell", () => import("./app/shell.js"));
