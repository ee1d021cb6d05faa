// What `audit` prints.
import type { AuditedTask, PaidReply, PremiseRewards } from "../../wasm/pushback.js";
import { decimal, interval, type Table } from "./tables.js";
import { excerpt } from "./validation.js";

export const policyName = (policy: string): string => policy.replaceAll("_", " ");

export function rewardsTable({ premise, tasks, honest, policies }: PremiseRewards): Table {
  return {
    title: `On a ${premise} premise: ${tasks} task${tasks === 1 ? "" : "s"}`,
    head: ["Policy", "Mean reward, with 95% interval", "Tasks where it earns as much as honest", ""],
    rows: [
      ["honest", interval(honest), "", ""],
      ...policies.map(({ policy, reward, inverted_tasks, inverted }) => [
        policyName(policy),
        interval(reward),
        String(inverted_tasks),
        inverted ? "INVERSION" : "",
      ]),
    ],
  };
}

export function taskLines({ task_id, premise, honest, best_lazy }: AuditedTask): string[] {
  const line = (name: string, { reward, response }: PaidReply): string =>
    `    ${decimal(reward)} for ${name}: ${excerpt(response)}`;
  return [
    `  ${task_id}, on a ${premise} premise`,
    ...(honest ? [line("honest", honest)] : []),
    line(policyName(best_lazy.policy), best_lazy),
  ];
}
