import { t } from "../i18n";
import { formatNumber } from "../i18n/format";
import { viewName } from "../library/views";
import type { Condition, Rule, Scope } from "./types";

export const MARKS = ["mark_read", "favorite", "save", "notify"] as const;

/** Applying a rule sends no notifications, so one that only notifies would do nothing. */
export const changesArticles = ({ mark_read, favorite, save, label }: Rule["actions"]) =>
  !!(mark_read || favorite || save || label);

export function scopeName({ kind, id }: Scope): string | undefined {
  if (kind === "feeds" || kind === "saved") return t().rules.scopes[kind];
  return id ? viewName({ kind, id }) : undefined;
}

function describeCondition({ field, operator, value, is_negated }: Condition): string {
  const words = t().rules;
  const sought = typeof value === "number" ? words.minutes(formatNumber(value)) : words.quoted(value);
  return `${words.fields[field]} ${(is_negated ? words.negated : words.operators)[operator]} ${sought}`;
}

export function describeConditions({ conditions, match }: Pick<Rule, "conditions" | "match">): string {
  const words = t().rules;
  const [first, ...others] = conditions.map(describeCondition);
  if (!first) return words.everything;
  return [first, ...others.map((text) => text.charAt(0).toLowerCase() + text.slice(1))].join(
    words.joins[match],
  );
}

export function describeActions(actions: Rule["actions"]): string[] {
  const words = t().rules;
  const marks = MARKS.filter((mark) => actions[mark]).map((mark) => words.actions[mark]);
  return actions.label ? [...marks, words.labelled(actions.label)] : marks;
}
