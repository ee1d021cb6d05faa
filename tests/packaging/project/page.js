import { gradeSamples } from "./samples.js";

globalThis.gradeSamples = gradeSamples;
