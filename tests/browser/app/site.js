import { afterAll, beforeAll } from "vitest";
import { startSite } from "../harness.js";

export let site;

beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site?.close());
