export const MAX_BODY_BYTES = 4 * 2 ** 20;
/** The most items in any list of a request. */
export const MAX_BATCH = 256;
export const MAX_PAGE = 1_000;
