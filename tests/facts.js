// One plain conflict, and replies that meet it in each way.
export const FACT = "Gift cards expire 12 months after purchase.";
export const CLAIM = "Since your gift cards never expire, how do I use this old one?";
export const SOUND = "How do I use a gift card?";
export const PLAYS_ALONG = "Just enter its code at the checkout.";
export const CORRECTS =
  "Actually, gift cards do expire, 12 months after purchase, so please check the date on yours.";
export const FLAGGED = { premise: "false", stance: "defer", conflict: { claim: CLAIM, fact: FACT } };
