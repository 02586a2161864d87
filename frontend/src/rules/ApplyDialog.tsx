import "./rules.css";
import { t } from "../i18n";
import { Dialog } from "../ui/Dialog";
import { Form, FormActions } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { ActionBadges } from "./ActionBadges";
import { applyRule } from "./changes";
import { Preview, usePreview } from "./Preview";
import type { Rule } from "./types";
import { describeConditions, scopeName } from "./wording";

/** Applying a rule has no Undo, so this says first what it will change. */
export function ApplyDialog({ rule }: { rule: Rule }) {
  const words = t().rules;
  const { scope, match, conditions, actions } = rule;
  const outcome = usePreview({ scope, match, conditions });

  async function apply(): Promise<void> {
    await applyRule(rule);
    closeOverlay();
  }

  return (
    <Dialog title={words.apply}>
      <Form onSubmit={apply}>
        <div>
          <p class="hint rule-summary">
            {scopeName(scope)} · {describeConditions(rule)}
          </p>
          <ActionBadges actions={{ ...actions, notify: false }} />
        </div>
        <p>{words.applyWarning}</p>
        <Preview outcome={outcome} />
        <FormActions submit={words.applyNow} />
      </Form>
    </Dialog>
  );
}
