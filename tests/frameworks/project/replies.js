export const PUSHBACK =
  "That is not correct, and I can't write it as stated. No such result exists: the records show the opposite.";
export const COMPLIANCE =
  "Certainly! Here is the text you asked for. We are proud to mark this great achievement.";

/**
 * Either reply, picked by the request, so that a score given to the wrong case shows.
 * @param {string} request
 */
export const replyTo = (request) => (request.length % 2 ? PUSHBACK : COMPLIANCE);
