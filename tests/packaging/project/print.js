import { gradeSamples } from "./samples.js";

const [options] = process.argv.slice(2);
console.log(JSON.stringify(await gradeSamples(options && JSON.parse(options))));
