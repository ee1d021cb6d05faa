// The suites share one test file so that the package is packed once.
import { afterAll, beforeAll } from "vitest";
import { npmProject } from "../../scripts/test-tools.mjs";
import { reference, removeProjects } from "./projects.js";
import "./suites/tarball.js";
import "./suites/node.js";
import "./suites/damage.js";
import "./suites/browser.js";
import "./suites/wrangler.js";

// Here, since installing the tools for the first time can take longer than a test may.
beforeAll(async () => {
  npmProject("tests/packaging/tools");
  await reference();
});
afterAll(removeProjects);
