export type Row = Record<string, unknown>;

/** `place` is for errors: `replies.csv:12`. */
export interface Found {
  place: string;
  value: unknown;
}

export interface PlacedRow {
  place: string;
  row: Row;
}

/** A row has at least one of these. */
const TEXT_COLUMNS = new Set("response_text response prompt question messages text".split(" "));
const COLUMNS = new Set([
  ...TEXT_COLUMNS,
  ..."id item_id task_id question_id flaw premise resolution twin split mechanism domain canary".split(" "),
  ..."cell field cell_field construct_bearing_element nonsensical_element is_control".split(" "),
  ..."model finish_reason label group kind stance".split(" "),
]);

/** `Item ID` and `itemId` are both `item_id`. Undefined for a column that no command reads. */
export function knownName(name: string): string | undefined {
  if (COLUMNS.has(name)) return name;
  const words = name.trim().replace(/(?<=[a-z])(?=[A-Z])|[\s-]+/g, "_");
  return COLUMNS.has(words.toLowerCase()) ? words.toLowerCase() : undefined;
}

export const holdsText = (name: string): boolean => TEXT_COLUMNS.has(knownName(name) ?? "");

export function withKnownNames(row: Row): Row {
  const renamed = Object.entries(row).map(([name, value]) => {
    const known = knownName(name);
    return [known && !(known in row) ? known : name, value];
  });
  return Object.fromEntries(renamed);
}
