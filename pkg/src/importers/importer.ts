import type { Premise } from "../../wasm/pushback.js";
import type { Row } from "./row.js";

/** A provider with a prompt template, and its place in the table of a tool that compares them. */
export interface Contestant {
  provider: string;
  prompt: string;
  column: number;
}

export interface ImportContext {
  premise?: Premise;
  /** Those met so far, which importers add to. All the input is read before any is graded, so by then it is whole. */
  contestants: Map<string, Contestant>;
}

/** Reads one tool's records as rows in our own layout. */
export interface Importer {
  /** The records in a whole file's JSON. Undefined if the file is not this tool's. */
  records?(document: Row): unknown[] | undefined;
  /** The rows of a record, usually one. Undefined if the record is not this tool's. */
  rows(record: Row, context: ImportContext): Row[] | undefined;
}
