import { describe, expect, onTestFinished, test } from "vitest";
import { cached, createProject, filesIn, reference } from "../projects.js";

const wranglerProject = cached(() => createProject("wrangler"));

describe("wrangler", () => {
  test("serves a Worker that grades as Node does", async () => {
    const flags = ["--ip", "127.0.0.1", "--port", "0", "--inspector-port", "0"];
    const server = await (await wranglerProject()).serve("wrangler", ["dev", ...flags]);
    onTestFinished(server.stop);
    const grades = async (query) => (await fetch(`${server.url}/${query}`)).json();
    expect({ stance: await grades(""), lite: await grades("?grader=lite") }).toEqual(await reference());
  });

  test("bundles the wasm once", async () => {
    const project = await wranglerProject();
    await project.tool("wrangler", ["deploy", "--dry-run", "--outdir", "dist"]);
    expect(filesIn(project.path("dist"), ".wasm")).toHaveLength(1);
  });
});
