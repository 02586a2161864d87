import { effect, signal, untracked } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { isRunning, jobs, receiveJob } from "../imports/jobs";
import { unlessUndone } from "../ui/delayed";
import { showFailure, showToast } from "../ui/toasts";
import { removeRuleAction, rulesEdition } from "./store";
import type { Rule, RuleDraft } from "./types";

/** Deleted here, perhaps with Undo still on offer. */
export const leavingRuleIds = signal<number[]>([]);

const pathOf = ({ id }: Rule) => ({ path: { rule_id: id } });

export async function storeRule(body: RuleDraft, old?: Rule): Promise<Rule> {
  const rule = await dataOf(
    old ? api.PUT("/api/rules/{rule_id}", { params: pathOf(old), body }) : api.POST("/api/rules", { body }),
  );
  rulesEdition.value++;
  return rule;
}

export async function switchRule(rule: Rule, is_enabled: boolean): Promise<void> {
  await api.PATCH("/api/rules/{rule_id}", { params: pathOf(rule), body: { is_enabled } }).catch(showFailure);
  rulesEdition.value++;
}

export function removeRule(rule: Rule): void {
  leavingRuleIds.value = [...leavingRuleIds.value, rule.id];
  const undo = () => {
    leavingRuleIds.value = leavingRuleIds.value.filter((id) => id !== rule.id);
  };
  unlessUndone(t().rules.deleted(rule.name), { undo, commit: () => removeRuleAction.enqueue(rule.id, undo) });
}

/** The sidebar shows its progress, and a message how it ended. */
export async function applyRule(rule: Rule): Promise<void> {
  const started = await dataOf(api.POST("/api/rules/{rule_id}/apply", { params: pathOf(rule) }));
  receiveJob(started);
  effect(function (this: { dispose(): void }) {
    const job = jobs.value.find(({ id }) => id === started.id);
    if (!job || isRunning(job)) return;
    this.dispose();
    untracked(() => {
      const { applied, stopped } = t().rules;
      if (job.error) showToast(job.error, { isFailure: true });
      else showToast(job.result?.stopped ? stopped : applied(job.result?.matched ?? 0));
    });
  });
}
