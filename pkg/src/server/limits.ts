export const MAX_BODY_BYTES = 4 * 2 ** 20;
/** The most items in any list of a request. */
export const MAX_BATCH = 256;
/** Each becomes an object in the answer, and a body could hold a million. */
export const MAX_BATCH_SENTENCES = 100_000;
export const MAX_PAGE = 1_000;
