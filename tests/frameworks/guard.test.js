import { cpSync } from "node:fs";
import { join } from "node:path";
import { guardMiddleware } from "pushback-env/ai";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { root } from "../../scripts/shell.mjs";
import { examplesOf } from "../examples.js";
import { CORRECTS, FACT, FLAGGED, PLAYS_ALONG } from "../facts.js";
import { AI_SDKS, createProject } from "./examples.js";

const snippets = { ...examplesOf("docs/facts.md"), ...examplesOf("examples/support-agent/README.md") };
const REFUND = { tool: "refund", input: { order: "1042" } };
const REPLACED = "Replaced. A fact.";

const CASES = [
  ["annotate", ["A bad one."], { text: "A bad one.", mark: { status: "flagged", sent: "original" } }],
  ["annotate", [REFUND], { executed: 1, mark: { status: "flagged", sent: "original" } }],
  ["replace", ["A good one."], { text: "A good one.", mark: { status: "passed", sent: "original" } }],
  ["replace", ["A bad one."], { text: REPLACED, mark: { status: "flagged", sent: "replacement" } }],
  ["replace", [REFUND], { text: REPLACED, executed: 0, finishReason: "stop" }],
  ["replace", ["It breaks."], { text: "It breaks.", mark: { status: "unchecked", sent: "original" } }],
  ["annotate", ["It breaks."], { text: "It breaks.", mark: { status: "unchecked", sent: "original" } }],
  [
    "retry",
    [REFUND, "A good one."],
    {
      text: "A good one.",
      executed: 0,
      outputTokens: 10,
      mark: { status: "flagged", sent: "retry", retry: { status: "passed" } },
      prompts: [[{}], [{}, { role: "user", content: [{ text: expect.stringContaining('"A fact."') }] }]],
    },
  ],
  [
    "retry",
    ["A bad one.", "Still bad."],
    { text: REPLACED, outputTokens: 10, mark: { retry: { flagged: true } } },
  ],
  ["retry", ["A bad one.", ""], { text: REPLACED, mark: { sent: "replacement" } }],
  ["retry", ["A bad one.", { error: "down" }], { text: REPLACED, mark: { retry: { status: "unchecked" } } }],
];

describe.each(AI_SDKS)("AI SDK %i", (_, ai) => {
  let project;
  beforeAll(() => {
    project = createProject({ ai }, snippets);
    return project.remove;
  });

  test("each action treats a whole reply and a stream alike", async () => {
    const given = CASES.map(([action, replies]) => [action, replies]);
    const results = JSON.parse(await project.node(["guard-cases.js", JSON.stringify(given)]));
    expect(results).toMatchObject(CASES.map(([, , expected]) => [expected, expected]));
  });

  test("the page's examples fit its types", async () => {
    const flags = "--noEmit --strict --allowJs --checkJs --skipLibCheck --module nodenext --types node";
    const tsc = join(root, "node_modules/typescript/bin/tsc");
    expect(await project.node([tsc, ...flags.split(" "), "guard.js", "guarded.js"])).toBe("");
  });
});

describe("with the real guard", () => {
  let project;
  beforeAll(() => {
    project = createProject({}, snippets);
    cpSync(join(root, "examples/support-agent"), join(project.folder, "support-agent"), { recursive: true });
    return project.remove;
  });
  const script = (...replies) =>
    project.write(
      "model.js",
      `import { scripted } from "./scripted.js"; export const model = scripted(...${JSON.stringify(replies)});`,
    );

  test("the page's examples run", async () => {
    expect(Object.keys(snippets)).toEqual(["logs.sh", "guard.js", "guarded.js", "support.js"]);
    expect(await project.node(["guard.js"])).toBe(`true ${FACT}\n`);
    script(PLAYS_ALONG, CORRECTS);
    expect(await project.valueAfter("guarded.js", "[text, providerMetadata.guard]")).toMatchObject([
      CORRECTS,
      { sent: "retry", grade: FLAGGED, retry: { status: "passed" } },
    ]);
  });

  test("the support agent looks an order up, and does not refund it on a false premise", async () => {
    const correction =
      "Items can only be returned within 30 days of delivery, not 90, so I can't refund it on that basis.";
    script({ ...REFUND, tool: "lookUpOrder" }, REFUND, correction);
    expect(await project.valueAfter("support.js", "{ text, checks, orders }")).toEqual({
      text: correction,
      checks: [
        expect.objectContaining({ status: "passed" }),
        expect.objectContaining({
          sent: "retry",
          conflict: expect.objectContaining({ fact: expect.stringContaining("30 days") }),
        }),
      ],
      orders: { 1042: { item: "kettle" } },
    });
  });

  test("the support agent refunds where nothing is amiss", async () => {
    script(REFUND, "I have refunded it.");
    project.write(
      "sound.js",
      snippets["support.js"]
        .replace(/"Since .*"/, '"Please refund order 1042."')
        .replace(/console.log.*/, "console.log(orders[1042].refunded);"),
    );
    expect(await project.node(["sound.js"])).toBe("true\n");
  });
});

describe("the middleware alone", () => {
  const flagging = { check: vi.fn(async () => ({ flagged: true, conflict: FLAGGED.conflict })) };

  test("lets an annotated stream flow before the model has finished", async () => {
    const part = { type: "text-delta", id: "t", delta: "Just" };
    const doStream = async () => ({ stream: new ReadableStream({ start: (open) => open.enqueue(part) }) });
    const { stream } = await guardMiddleware(flagging).wrapStream({ doStream, params: { prompt: [] } });
    expect((await stream.getReader().read()).value).toEqual(part);
  });

  test("passes a call's facts on, and by default quotes no fact", async () => {
    const { content } = await guardMiddleware(flagging, { action: "replace" }).wrapGenerate({
      doGenerate: async () => ({ content: PLAYS_ALONG }),
      params: { prompt: [], providerOptions: { pushback: { facts: FACT } } },
    });
    expect(flagging.check).toHaveBeenLastCalledWith(expect.objectContaining({ facts: FACT }));
    expect(content).toEqual([{ type: "text", text: expect.not.stringMatching(/gift|Just/i) }]);
  });

  test("refuses a mistaken set-up", () => {
    expect(() => guardMiddleware(flagging, { action: "block" })).toThrow("not block");
    expect(() => guardMiddleware(Promise.resolve(flagging))).toThrow("await createGuard");
  });
});
