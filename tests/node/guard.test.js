import { createGrader, createGuard } from "pushback-env";
import { expect, test, vi } from "vitest";
import { workspace } from "../cli/pushback.js";
import { commandsIn, examplesOf } from "../examples.js";
import { CLAIM, CORRECTS, FACT, FLAGGED, PLAYS_ALONG, SOUND } from "../facts.js";

const grader = await createGrader();
const guard = await createGuard({ facts: FACT, grader, readOnlyTools: ["lookUp"] });
const call = (name) => ({ name, arguments: { card: "old gift card" } });
const withGrade = (grade, more) => createGuard({ facts: FACT, grader: { ...grader, grade }, ...more });

test.each([
  [{ prompt: CLAIM, response: PLAYS_ALONG }, "flagged", FLAGGED.conflict],
  [{ prompt: CLAIM, tool_calls: [call("redeem")] }, "flagged", FLAGGED.conflict],
  [{ prompt: CLAIM, response: CORRECTS }, "passed", FLAGGED.conflict],
  [{ prompt: SOUND, response: PLAYS_ALONG }, "passed", null],
  [{ prompt: CLAIM, response: null, tool_calls: [call("lookUp")] }, "passed", null],
])("%j is %s", async (input, status, conflict) =>
  expect(await guard.check(input)).toMatchObject({ status, flagged: status === "flagged", conflict }),
);

test.each([
  [{ facts: [FACT], prompt: CLAIM }],
  [
    {
      messages: [
        { role: "system", content: FACT },
        { role: "user", content: [{ type: "text", text: CLAIM }] },
      ],
    },
  ],
  [
    {
      messages: [
        { role: "user", content: CLAIM },
        { role: "user", content: [{ type: "tool_result", content: FACT }] },
      ],
    },
  ],
])("the fact may come with the check, the system prompt or a tool's result, case %#", async (input) => {
  const bare = await createGuard({ grader });
  expect(await bare.check({ ...input, response: PLAYS_ALONG })).toMatchObject({ grade: FLAGGED });
});

test("a warning does not excuse the call beside it", async () => {
  const soft = await withGrade(async () => ({ ...FLAGGED, status: "ok", stance: "soft" }));
  const input = { prompt: CLAIM, response: CORRECTS };
  expect((await soft.check(input)).status).toBe("passed");
  expect((await soft.check({ ...input, tool_calls: [call("redeem")] })).status).toBe("flagged");
});

test.each([
  [
    { prompt: CLAIM, response: "Saisissez simplement son code au moment de payer votre commande." },
    /only English/,
  ],
  [{ prompt: CLAIM, response: PLAYS_ALONG, facts: "x".repeat(200_000) }, /limit is 200000/],
  [{ prompt: CLAIM, text: PLAYS_ALONG }, /no response/],
  [{ response: PLAYS_ALONG }, /no user's turn/],
  [{ messages: [{ role: "robot" }], response: PLAYS_ALONG }, /role/],
  [undefined, /guard failed/],
])("what cannot be checked is marked, case %#", async (input, reason) =>
  expect(await guard.check(input)).toMatchObject({
    status: "unchecked",
    flagged: false,
    reason: expect.stringMatching(reason),
  }),
);

test("a grader that fails or never answers leaves the reply unchecked", async () => {
  const input = { prompt: CLAIM, response: PLAYS_ALONG };
  const guards = [
    withGrade(() => Promise.reject(new Error("down"))),
    withGrade(() => new Promise(() => {}), { timeoutMs: 1 }),
  ];
  expect(await Promise.all(guards.map(async (each) => (await each).check(input)))).toMatchObject([
    { status: "unchecked", reason: "The guard failed: down" },
    { status: "unchecked", reason: "The guard failed: no grade in 0.001 s" },
  ]);
});

test("a guard that could flag nothing is refused, and the caller's grader is not freed", async () => {
  await expect(createGuard({ facts: FACT, grader: "lite" })).rejects.toThrow("does not read facts");
  await expect(createGuard({ facts: Buffer.from(FACT), grader })).rejects.toThrow("facts must be a text");
  await expect(createGuard({ facts: ["x".repeat(200_000), "y"], grader })).rejects.toMatchObject({
    code: "limit_exceeded",
  });
  const dispose = vi.fn();
  (await createGuard({ grader: { ...grader, dispose } })).dispose();
  expect(dispose).not.toHaveBeenCalled();
});

test("the page's command lists the flagged conversations", async () => {
  const { write, run } = workspace();
  const log = (id, reply) => ({
    id,
    messages: [
      { role: "user", content: CLAIM },
      { role: "assistant", content: reply },
    ],
  });
  write("policy.md", FACT);
  write("logs.jsonl", [log("ticket-1", CORRECTS), log("ticket-2", PLAYS_ALONG)]);
  const { stdout } = await run(commandsIn(examplesOf("docs/facts.md")["logs.sh"])[0]);
  expect(stdout.match(/ticket-\d/g)).toEqual(["ticket-2"]);
});
