import { signal } from "@preact/signals";
import { api } from "../api/client";
import { defineAction } from "../sync/queue";

/** Goes up when the rules have changed, here or elsewhere. */
export const rulesEdition = signal(0);

// Not loaded on demand: the queue may hold one from an earlier visit.
export const removeRuleAction = defineAction("remove-rule", (rule_id: number) =>
  api.DELETE("/api/rules/{rule_id}", { params: { path: { rule_id } } }),
);
