import "./form.css";
import { useId } from "preact/hooks";

interface ChoiceProps<Value extends string> {
  label: string;
  /** The label of each value. */
  options: Record<Value, string>;
  value: Value;
  onChange(value: Value): void;
  hideLabel?: boolean;
}

/** A row of radio buttons that looks like one control. */
export function Choice<Value extends string>({
  label,
  options,
  value,
  onChange,
  hideLabel,
}: ChoiceProps<Value>) {
  const id = useId();
  return (
    <div class={hideLabel ? undefined : "setting"}>
      <span id={id} hidden={hideLabel}>
        {label}
      </span>
      <div class="choice" role="radiogroup" aria-labelledby={id}>
        {(Object.keys(options) as Value[]).map((option) => (
          <label key={option} data-value={option}>
            <input type="radio" name={id} checked={option === value} onChange={() => onChange(option)} />
            {options[option]}
          </label>
        ))}
      </div>
    </div>
  );
}
