// Builds the app into www/dist, and serves it to this machine alone. `--port N` picks the port.
import { parseArgs } from "node:util";
import { fail, root, setUp } from "./shell.mjs";

const { values } = parseArgs({
  options: { port: { type: "string", default: "4173" }, quick: { type: "boolean" } },
});
const port = Number(values.port);
if (!Number.isInteger(port) || port < 0 || port > 65_535)
  fail(`--port must be from 0 to 65535, not ${values.port}`);

setUp(process.execPath, ["scripts/build.mjs", ...(values.quick ? ["--quick"] : [])]);
// Only now, since on a fresh clone it is the build that installs Vite.
const { build, preview } = await import("vite");
const configFile = `${root}www/vite.config.js`;
await build({ configFile, logLevel: "warn" });
const server = await preview({ configFile, preview: { host: "127.0.0.1", port } });
console.log(`The app is at ${server.resolvedUrls?.local[0]} (Ctrl+C stops it).`);
