import { readFile } from "node:fs/promises";
import { checkFacts } from "../api/facts.js";
import { located } from "../errors.js";
import { kindOf } from "./files.js";

/** The texts of the files that `--facts` names. */
export async function readFacts(files: string[]): Promise<string[]> {
  const texts: string[] = [];
  for (const file of files) {
    try {
      if (kindOf(file) === undefined) throw new Error("no such file");
      const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
      if (text.trim() === "") throw new Error("the file is empty");
      texts.push(text);
      await checkFacts(texts);
    } catch (error) {
      throw located(`--facts ${file}`, error);
    }
  }
  return texts;
}
