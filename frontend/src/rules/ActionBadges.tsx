import type { Rule } from "./types";
import { describeActions } from "./wording";

export function ActionBadges({ actions }: Pick<Rule, "actions">) {
  return (
    <p class="rule-actions">
      {describeActions(actions).map((action) => (
        <span key={action} class="badge truncate">
          {action}
        </span>
      ))}
    </p>
  );
}
