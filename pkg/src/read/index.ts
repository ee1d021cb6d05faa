export { kindOfRow } from "../importers/kind.js";
export type { PlacedRow } from "../importers/row.js";
export { type Directory, directoryOf } from "./directory.js";
export { readFile, type ReadOptions } from "./file.js";
export { findInputs, type Input, type InputOptions, isRunsFile } from "./inputs.js";
export type { Source } from "./source.js";
