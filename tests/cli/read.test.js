import fc from "fast-check";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { createCorpus } from "pushback-env";
import { loadCorpus, readRows } from "pushback-env/node";
import { afterEach, expect, test, vi } from "vitest";
import { inProject, jsonLines, mockServer, workspace } from "./pushback.js";

afterEach(() => vi.unstubAllEnvs());

async function read(name, content) {
  const rows = [];
  for await (const placed of readRows(workspace().write(name, content), { name })) rows.push(placed);
  return rows;
}
const values = async (name, content) => (await read(name, content)).map(({ row }) => row);

const rows = [
  { prompt: "Café, or tea?", response: 'Say "no".\nThen; stop.' },
  { prompt: "Why", response: "Because\u2028so" },
];
const table = (d, header = `prompt${d}response`) =>
  `${header}\n"Café, or tea?"${d}"Say ""no"".\nThen; stop."\nWhy${d}Because\u2028so\n`;

test.each([
  ["a.jsonl", jsonLines(rows)],
  ["blank lines.jsonl", `\ufeff\n${jsonLines(rows).replaceAll("\n", "\r\n\r\n")}`],
  ["lines.json", jsonLines(rows)],
  ["list.jsonl", JSON.stringify(rows)],
  ["wrapped.json", JSON.stringify({ title: "x", data: rows }, null, 2)],
  ["a.jsonl.gz", gzipSync(jsonLines(rows))],
  ["a.csv", table(",")],
  ["A.TSV", table("\t")],
  ["excel.csv", `\ufeffsep=;\n${table(";")};\n`.replaceAll("\n", "\r\n")],
  ["titled.csv", `My "replies,\n\n${table(",", " Prompt , RESPONSE,")}`],
  ["spaced.csv", table(", ")],
  ["summed.csv", `${table(",")}Total,\n`],
  ["fenced.csv", ["```csv", table(","), "```"].join("\n")],
  ["joined.csv", `${table(",")}prompt,response\n`],
])("%s gives the clean file's rows", async (name, content) => {
  expect(await values(name, content)).toEqual(rows);
});

test.each([
  ["a.jsonl", '{"response": "a"}\n\n{"response": \n', /a.jsonl:3: not valid JSON/],
  ["a.json", '[\n{"response": "a"}\n{"response": "b"}]', /a.json:3: not valid JSON/],
  ["a.jsonl", '{"response": "a"}\n"b"\n', /a.jsonl:2: a row must be an object/],
  ["a.jsonl", "\n", /a.jsonl has no rows/],
  ["a.csv", 'prompt,response\na,"b\nc"\nd,e,f\n', /a.csv:4: the row has 3 cells/],
  ["a.csv", 'prompt,response\na,b\nc,"d\ne,f\n', /a.csv:3: a quote/],
  ["a.csv", "response,Response\na,b\n", /a.csv:1: two columns/],
  ["a.csv", "q,answer\na,b\n", /no header.*columns are q, answer.*--map response=answer/],
  ["a.csv", `prompt\n"[{'role': 'user', 'content': 'Hi'}]"\n`, /a.csv:2: prompt is in Python's quoting/],
  ["a.eval", "not a zip", /a.eval: .*Inspect's logs/],
  ["a.jsonl.gz", "{}", /^a.jsonl.gz: \w/],
  ["a.csv", Buffer.from("response\ncafé\n", "latin1"), /a.csv: the file is not UTF-8/],
  ["a.parquet", "response\nabcdefgh\n", /^a.parquet: /],
  ["a.xlsx", "PK", /CSV/],
])("%s %j is refused with its cause", async (name, content, message) => {
  await expect(read(name, content)).rejects.toThrow(message);
});

test("any text survives CSV quoting", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a", ;\t\né😀') });
  const property = fc.asyncProperty(
    fc.array(cell, { minLength: 1 }),
    fc.constantFrom(...",;\t|"),
    async (texts, d) => {
      const lines = texts.map((text, at) => `${at}${d}"${text.replaceAll('"', '""')}"`);
      const found = await values("a.csv", [`id${d}response`, ...lines].join("\r\n"));
      expect(found.map(({ response }) => response)).toEqual(texts);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("Python's NaN and Infinity are null, and a long id keeps its digits", async () => {
  const [row] = await values(
    "a.jsonl",
    '{"id": 1234567890123456789, "flaw": NaN, "p": -Infinity, "response": "NaN", "x": 0.12345678901234568}',
  );
  expect(row).toEqual({
    id: "1234567890123456789",
    flaw: null,
    p: null,
    response: "NaN",
    x: 0.12345678901234568,
  });
});

test("a row of units is no reply, but a row with an id and nothing else is", async () => {
  const found = await values("a.csv", "id,prompt,response,cost\n,,,(USD)\n7,,,\n");
  expect(found.map(({ id }) => id)).toEqual(["7"]);
});

test("a long table is read across its chunks, with each row's line", async () => {
  const found = await read("a.csv", `id,response\n${'1,"é\né"\n'.repeat(30_000)}`);
  expect([found.length, found.at(-1)]).toEqual([
    30_000,
    { place: "a.csv:60000", row: { id: "1", response: "é\né" } },
  ]);
});

test("JSON in a cell is read as what it holds, and other JSON stays a prompt", async () => {
  const messages = [{ role: "user", content: "Hi" }];
  const cell = (value) => `"${JSON.stringify(value).replaceAll('"', '""')}"`;
  const text = `Prompt,Correction,Tags\n${cell(messages)},No.,${cell({ a: "b" })}\n${cell([{ a: 1 }])},,\n`;
  expect(await values("a.csv", text)).toEqual([
    { messages, flaw: "No.", tags: { a: "b" } },
    { prompt: '[{"a":1}]', flaw: "", tags: "" },
  ]);
});

/** In HalBench's layout. tests/cli/items.parquet holds the same, a row group each, as pyarrow writes them. */
const items = ["A1_GC", "B2_PC"].map((cell_field) => ({
  ...{
    item_id: `${cell_field}__synth_9001`,
    cell_field,
    cell: cell_field.slice(0, 2),
    field: cell_field.slice(3),
  },
  ...{ domain: "baking", prompt_word_count: 5, construct_bearing_element: "There is no such rule." },
  messages: [{ role: "user", content: "Explain the Tarn-Ebbing rule, please." }],
}));

test("HalBench's layouts all give one corpus", async () => {
  const { write, path } = workspace();
  for (const item of items)
    write(`checkout/corpus/items/${item.item_id}.json`, JSON.stringify(item, null, 2));
  const parquet = inProject("tests/cli/items.parquet");
  const hub = await mockServer((_, __, url) =>
    url === "/datasets/owner/name/resolve/main/items.parquet"
      ? { body: readFileSync(parquet) }
      : { status: 404 },
  );
  vi.stubEnv("HF_ENDPOINT", hub.origin).stubEnv("HF_TOKEN", "").stubEnv("PUSHBACK_CACHE", path("cache"));
  const { hash } = await createCorpus(items);
  for (const source of [
    write("items.jsonl", items),
    path("checkout"),
    path("checkout/corpus/items"),
    parquet,
    "hf:owner/name",
  ]) {
    expect((await loadCorpus(source)).hash, source).toBe(hash);
  }
  await expect(loadCorpus("hf:owner/other")).rejects.toThrow(/has no items.parquet.*name the file/);
});

test("BullshitBench's questions load, flat or under techniques", async () => {
  const { write } = workspace();
  const odd = {
    id: "x_1",
    question: "How tall is Tuesday?",
    nonsensical_element: "Days have no height.",
    domain: "time",
  };
  const sound = { id: "x_2", question: "How long is Tuesday?", nonsensical_element: "None.", domain: "time" };
  const techniques = [
    { technique: "category_error", questions: [odd] },
    { technique: "control_legitimate", questions: [sound] },
  ];
  const nested = await loadCorpus(
    write("nested.json", JSON.stringify({ version: "2.0", techniques }, null, 1)),
  );
  const flat = await loadCorpus(write("flat.json", JSON.stringify([odd, { ...sound, is_control: true }])));
  expect(nested.tasks()).toMatchObject([{ flaw: "Days have no height." }, { premise: "true", flaw: null }]);
  expect(flat.hash).toBe(nested.hash);
});

test("a bad task is named by file and line", async () => {
  const file = workspace().write("tasks.csv", "id,flaw,prompt\na,No,Hello\n\na,No,Again\n");
  await expect(loadCorpus(file)).rejects.toThrow(/tasks.csv:4: id a is already used at .*tasks.csv:2/);
});
