// Makes docs/screenshot.png from the built package: the Grade page, as it opens.
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";
import { startSite } from "./harness.js";

const site = await startSite();
try {
  const viewport = { width: 1280, height: 740 };
  const { page } = await site.visit("", { viewport, deviceScaleFactor: 1.5, colorScheme: "light" });
  await page.locator(".reply mark").first().waitFor();
  await page.screenshot({ path: join(root, "docs/screenshot.png"), fullPage: true });
  console.log(`The example was graded: ${await page.locator(".verdict h3").textContent()}`);
} finally {
  await site.close();
}
