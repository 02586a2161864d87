import { useId } from "preact/hooks";
import { t } from "../i18n";
import { labels } from "../library/labels";
import type { Rule } from "./types";
import { MARKS } from "./wording";

type Actions = Rule["actions"];

interface Props {
  actions: Actions;
  canSave: boolean;
  onChange(change: Actions): void;
}

export function ActionFields({ actions, canSave, onChange }: Props) {
  const words = t().rules;
  const id = useId();
  const isLabelling = typeof actions.label === "string";
  return (
    <fieldset class="rule-part">
      <legend>{words.do}</legend>
      <div class="rule-checks">
        {MARKS.filter((mark) => canSave || mark !== "save").map((mark) => (
          <label key={mark} class="check">
            <input
              type="checkbox"
              checked={actions[mark]}
              onChange={() => onChange({ [mark]: !actions[mark] })}
            />
            {words.actions[mark]}
          </label>
        ))}
      </div>
      <div class="rule-checks">
        <label class="check">
          <input
            type="checkbox"
            checked={isLabelling}
            onChange={() => onChange({ label: isLabelling ? null : "" })}
          />
          {words.label}
        </label>
        {isLabelling && (
          <input
            class="input"
            aria-label={words.labelName}
            placeholder={words.labelName}
            list={id}
            maxLength={200}
            required
            value={actions.label ?? ""}
            onInput={(event) => onChange({ label: event.currentTarget.value })}
          />
        )}
      </div>
      <datalist id={id}>
        {labels.value.map(({ id, name }) => (
          <option key={id} value={name} />
        ))}
      </datalist>
      {actions.notify && <p class="hint">{words.notifyHint}</p>}
    </fieldset>
  );
}
