import "./rules.css";
import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { ApiError } from "../api/errors";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Choice } from "../ui/Choice";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { ActionFields } from "./ActionFields";
import { ConditionRow, type Typed } from "./ConditionRow";
import { storeRule } from "./changes";
import { showApplyDialog } from "./dialogs";
import { Preview, usePreview } from "./Preview";
import { ScopeSelect } from "./ScopeSelect";
import type { Condition, Rule, Scope } from "./types";
import { changesArticles, scopeName } from "./wording";

const MOST_CONDITIONS = 20;
const LONGEST_SUGGESTED_NAME = 60;

export interface RuleEditorProps {
  /** The one to change; without it, one is created. */
  rule?: Rule;
  scope?: Scope;
}

let lastKey = 0;

function typed(condition?: Condition): Typed {
  const blank = { field: "title", operator: "contains", is_negated: false } as const;
  return { ...blank, ...condition, key: ++lastKey, value: String(condition?.value ?? "") };
}

function sent({ key: _, ...condition }: Typed): Condition {
  return condition.field === "length" ? { ...condition, value: Number(condition.value) } : condition;
}

export function RuleEditor({ rule, scope: given }: RuleEditorProps) {
  const words = t().rules;
  const [scope, setScope] = useState<Scope>(rule?.scope ?? given ?? { kind: "feeds" });
  const [match, setMatch] = useState(rule?.match ?? "all");
  const [rows, setRows] = useState(() => rule?.conditions.map(typed) ?? [typed()]);
  const [actions, setActions] = useState<Rule["actions"]>(rule?.actions ?? {});

  const filled = rows.filter(({ value }) => value.trim() !== "");
  const conditions = filled.map(sent);
  const canPreview = scopeName(scope) !== undefined && (filled.length > 0 || rows.length === 0);
  const outcome = usePreview(canPreview ? { scope, match, conditions } : undefined);
  const problems = outcome?.error instanceof ApiError ? outcome.error.fields : {};
  const canSave = scope.kind !== "saved";
  const sought = filled.find(({ operator, is_negated }) => operator === "contains" && !is_negated)?.value;
  const suggestedName = suggestName(actions.label || sought || scopeName(scope));

  async function save(values: Values): Promise<void> {
    const chosen = { ...actions, save: canSave && !!actions.save };
    if (!changesArticles(chosen) && !chosen.notify) throw new ApiError(422, "NO_ACTION", words.noAction);
    const name = values("name").trim() || suggestedName;
    // Blank rows are sent, and refused: leaving them out would make the rule match more.
    const draft = { name, scope, match, conditions: rows.map(sent), actions: chosen };
    const stored = await storeRule({ ...draft, is_enabled: rule?.is_enabled ?? true }, rule);
    closeOverlay();
    if (values("apply") && changesArticles(chosen)) showApplyDialog(stored);
  }

  return (
    <Dialog title={rule ? words.edit : words.create} isWide>
      <Form class="form rule-editor" onSubmit={save}>
        <div class="form">
          <ScopeSelect scope={scope} onChange={setScope} />
          <fieldset class="rule-part">
            <legend>{words.when}</legend>
            {rows.length > 1 && (
              <Choice
                hideLabel
                label={words.match}
                options={words.matches}
                value={match}
                onChange={(chosen) => setMatch(chosen)}
              />
            )}
            {rows.length === 0 ? (
              <p>{words.everything}</p>
            ) : (
              <ul>
                {rows.map((row, index) => (
                  <ConditionRow
                    key={row.key}
                    condition={row}
                    number={index + 1}
                    problem={problems[`conditions[${filled.indexOf(row)}].value`]}
                    onChange={(change) => setRows(rows.with(index, { ...row, ...change }))}
                    onRemove={() => setRows(rows.toSpliced(index, 1))}
                  />
                ))}
              </ul>
            )}
            {(["contains", "matches"] as const).map(
              (operator) =>
                rows.some(
                  (row) => row.operator === operator && (row.field !== "url" || operator === "matches"),
                ) && (
                  <p key={operator} class="hint">
                    {words.hints[operator]}
                  </p>
                ),
            )}
            {rows.length < MOST_CONDITIONS && (
              <div>
                <Button icon={Plus} onClick={() => setRows([...rows, typed()])}>
                  {words.addCondition}
                </Button>
              </div>
            )}
          </fieldset>
          <ActionFields
            actions={actions}
            canSave={canSave}
            onChange={(change) => setActions({ ...actions, ...change })}
          />
          <Field
            name="name"
            label={words.name}
            defaultValue={rule?.name}
            placeholder={suggestedName}
            maxLength={200}
            autocomplete="off"
          />
        </div>
        <Preview outcome={outcome} />
        <div class="form rule-end">
          <label class="check">
            <input type="checkbox" name="apply" />
            {words.applyToo}
          </label>
          <FormActions submit={t().app.save} />
        </div>
      </Form>
    </Dialog>
  );
}

function suggestName(text = ""): string {
  const characters = [...text];
  return characters.length > LONGEST_SUGGESTED_NAME
    ? `${characters.slice(0, LONGEST_SUGGESTED_NAME).join("")}…`
    : text;
}
