import { pathToFileURL } from "node:url";
import { createGrader } from "pushback-env";
import { afterAll, expect, test } from "vitest";
import { root } from "../../scripts/shell.mjs";
import { createProject, removeProjects } from "./projects.js";

afterAll(removeProjects);

const HOUR = 3_600_000;

// Only on request, since it compiles the last commit from nothing.
test.runIf(process.env.PUSHBACK_TEST_GIT_INSTALL === "1")(
  "an install from a git URL builds a working library and command",
  async () => {
    const project = await createProject("git", `git+${pathToFileURL(root).href.replace(/\/$/, "")}`);
    const { info } = await createGrader();
    expect(await project.grades()).toMatchObject(Array(3).fill({ status: "ok", ...info }));
    expect(await project.run(project.path("node_modules/.bin/pushback"), ["tasks"])).toContain('"messages"');
  },
  HOUR,
);
