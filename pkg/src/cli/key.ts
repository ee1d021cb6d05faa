import { PushbackError } from "../errors.js";
import { KEY_USERS, type KeyUser } from "../http/keys.js";

export interface KeyFlags {
  apiKeyEnv?: string;
  judgeKeyEnv?: string;
}

/** The key in the variable that `--api-key-env`, or `--judge-key-env`, names. Undefined without that flag. */
export function namedKey({ apiKeyEnv, judgeKeyEnv }: KeyFlags, user: KeyUser = "model"): string | undefined {
  const variable = user === "judge" ? judgeKeyEnv : apiKeyEnv;
  if (variable === undefined) return undefined;
  const key = process.env[variable]?.trim();
  if (key) return key;
  // The name is not quoted, since it may be the key itself.
  throw new PushbackError(
    "invalid_input",
    `${KEY_USERS[user].flag} takes the name of a variable that holds the key, and that one is not set`,
  );
}
