declare module "virtual:reference-replies" {
  import type { Mechanism, Outcome } from "pushback-env";

  const replies: Record<Mechanism, Record<Outcome, { item_id: string; response: string }[]>>;
  export default replies;
}
