import fc from "fast-check";
import { expect, test } from "vitest";
import { reportHtml } from "../../../../pkg/dist/report/html.js";
import { expectOurs, openReport, ours } from "./common.js";

test("report.html is the same view, in one file that makes no request", async () => {
  const { page, faults, requests, html } = await openReport(ours);
  await expectOurs(page);
  expect(requests).toEqual([page.url()]);
  expect(faults).toEqual([]);
  expect(html).not.toContain("WebAssembly");
});

test("any name and reply come back out of a report as they went in", async () => {
  const piece = fc.oneof(
    fc.constantFrom("</script>", "<!--", "$&", "$'", "\\", '"'),
    fc.string({ unit: "grapheme" }),
  );
  const text = fc.array(piece).map((pieces) => pieces.join(""));
  const property = fc.asyncProperty(text, text, async (name, response_text) => {
    const html = await reportHtml([{ name, rows: [{ ...ours[0].rows[0], response_text }] }]);
    const [{ runs, items }] = JSON.parse(/type="application\/json">([^<]*)<\/script>/.exec(html)[1]);
    expect([runs[0].name, items[0].answers[0].text]).toEqual([name, response_text]);
  });
  await fc.assert(property, { seed: 6, numRuns: 25 });
});
