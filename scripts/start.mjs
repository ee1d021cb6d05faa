// Builds the package, then scores the bundled sample of replies. It needs no key and no server.
import { run, setUp } from "./shell.mjs";

const out = "runs/sample";
const cli = "pkg/dist/cli/main.js";

setUp(process.execPath, ["scripts/build.mjs", "--quick"]);
console.log(
  "Scoring a model-written sample of replies. It shows the grader at work, and measures no model.\n",
);
run(process.execPath, [
  cli,
  "score",
  "models/sample/responses.jsonl",
  "--out",
  `${out}/scores.jsonl`,
  "--quiet",
]);
run(process.execPath, [cli, "report", out]);
console.log(`
Open ${out}/report.html to read each reply with its sentence scores. To measure a model:

  npx pushback run --model NAME --base-url http://localhost:8080/v1`);
