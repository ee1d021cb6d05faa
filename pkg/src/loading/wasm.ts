import { runtime } from "#runtime";
import * as bindings from "../../wasm/pushback.js";
import { located } from "../errors.js";

export type Wasm = typeof bindings;

let instance: Promise<bindings.InitOutput> | undefined;

function instantiate(): Promise<bindings.InitOutput> {
  instance ??= runtime.instantiate().catch((error: unknown) => {
    instance = undefined; // The next call tries again.
    throw located("pushback_bg.wasm", error, "bad_model");
  });
  return instance;
}

export async function loadWasm(): Promise<Wasm> {
  await instantiate();
  return bindings;
}

/** The size of the wasm's memory in bytes. It never shrinks, so this is also its peak. */
export async function wasmMemory(): Promise<number> {
  return (await instantiate()).memory.buffer.byteLength;
}
