/** `summarize` has vouched for the columns that it reads. The rest may hold anything. */
export type Row = Record<string, unknown>;

/** A model that loops can write megabytes, which would swamp the page. No text that was graded is longer. */
const MOST_CHARS = 200_000;
const SHOWN_OF_OVERSIZED = 2_000;

export function textIn(cell: unknown): string {
  const whole = typeof cell === "string" ? cell : typeof cell === "number" ? String(cell) : "";
  if (whole.length <= MOST_CHARS) return whole;
  return `${whole.slice(0, SHOWN_OF_OVERSIZED)}… [${whole.length - SHOWN_OF_OVERSIZED} more characters]`;
}

export const listIn = (cell: unknown): unknown[] => (Array.isArray(cell) ? cell : []);

export const rowsIn = (cell: unknown): Row[] => listIn(cell).map(Object);
