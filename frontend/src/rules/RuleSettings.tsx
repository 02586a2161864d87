import "./rules.css";
import { Ellipsis, History, ListFilter, Pencil, Plus, Trash } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { feeds, folders } from "../library/feeds";
import { labels } from "../library/labels";
import { Button } from "../ui/Button";
import { useLoaded } from "../ui/hooks";
import { MenuButton, type MenuGroups } from "../ui/Menu";
import { Section } from "../ui/Page";
import { Failure, Placeholder, Skeleton } from "../ui/Placeholder";
import { ActionBadges } from "./ActionBadges";
import { leavingRuleIds, removeRule, switchRule } from "./changes";
import { showApplyDialog, showRuleEditor } from "./dialogs";
import { rulesEdition } from "./store";
import type { Rule } from "./types";
import { changesArticles, describeConditions, scopeName } from "./wording";

export function RuleSettings() {
  const words = t().rules;
  // A rule tells of its label's name, and of a feed or folder that has gone.
  const named = [feeds.value.length, folders.value.length, labels.value.map(({ name }) => name)];
  const { value, error, reload } = useLoaded(
    () => dataOf(api.GET("/api/rules")),
    JSON.stringify([rulesEdition.value, named]),
  );
  if (!value) return error ? <Failure error={error} retry={reload} /> : <Skeleton blocks={2} />;

  const rules = value.filter(({ id }) => !leavingRuleIds.value.includes(id));
  const create = (
    <Button kind="primary" icon={Plus} onClick={() => showRuleEditor({})}>
      {words.create}
    </Button>
  );
  return (
    <Section title={words.title} intro={words.intro}>
      {rules.length === 0 ? (
        <Placeholder icon={ListFilter} title={words.none} text={words.noneText}>
          {create}
        </Placeholder>
      ) : (
        <>
          <div>{create}</div>
          <ul class="entries">
            {rules.map((rule) => (
              <RuleEntry key={rule.id} rule={rule} />
            ))}
          </ul>
        </>
      )}
    </Section>
  );
}

function RuleEntry({ rule }: { rule: Rule }) {
  const words = t().rules;
  const [isOn, setOn] = useState(rule.is_enabled);
  useEffect(() => setOn(rule.is_enabled), [rule]);
  const menu = (): MenuGroups => [
    [
      { label: `${words.edit}…`, icon: Pencil, run: () => showRuleEditor({ rule }) },
      !rule.missing.includes("scope") &&
        changesArticles(rule.actions) && {
          label: `${words.apply}…`,
          icon: History,
          run: () => showApplyDialog(rule),
        },
    ],
    [{ label: words.delete, icon: Trash, isDanger: true, run: () => removeRule(rule) }],
  ];
  return (
    <li class="rule" data-on={isOn}>
      <label class="check">
        <input
          type="checkbox"
          aria-label={words.isOn(rule.name)}
          checked={isOn}
          onChange={() => {
            setOn(!isOn);
            void switchRule(rule, !isOn);
          }}
        />
      </label>
      <div>
        <button type="button" class="rule-name" dir="auto" onClick={() => showRuleEditor({ rule })}>
          {rule.name}
        </button>
        <p class="hint rule-summary">
          {scopeName(rule.scope) ?? words.gone} · {describeConditions(rule)}
        </p>
        <ActionBadges actions={rule.actions} />
        {rule.missing.map((what) => (
          <p key={what} class="field-problem">
            {words.missing[what]}
          </p>
        ))}
      </div>
      <MenuButton icon={Ellipsis} label={t().app.actionsFor(rule.name)} items={menu} />
    </li>
  );
}
