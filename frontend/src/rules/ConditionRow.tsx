import { X } from "lucide-preact";
import { useId } from "preact/hooks";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";
import { VERBATIM } from "../ui/Form";
import type { Condition } from "./types";

const LONGEST_VALUE = 2000;

/** A condition as it is being typed. */
export type Typed = Required<Omit<Condition, "value">> & { key: number; value: string };

interface Props {
  condition: Typed;
  number: number;
  problem?: string;
  onChange(change: Partial<Typed>): void;
  onRemove(): void;
}

export function ConditionRow({ condition, number, problem, onChange, onRemove }: Props) {
  const words = t().rules;
  const id = useId();
  const { field, operator, is_negated, value } = condition;
  const isLength = field === "length";
  const operators: Typed["operator"][] = isLength ? ["longer_than"] : ["contains", "matches"];

  function chooseField(chosen: Typed["field"]): void {
    if (isLength === (chosen === "length")) onChange({ field: chosen });
    else onChange({ field: chosen, operator: isLength ? "contains" : "longer_than", value: "" });
  }
  const input = {
    class: "input",
    "aria-label": words.value(number),
    "aria-invalid": problem !== undefined,
    "aria-describedby": problem && id,
    "data-operator": operator,
    placeholder: field === "url" && operator === "contains" ? words.addressExample : words.examples[operator],
    value,
    required: true,
    onInput: (event: { currentTarget: HTMLInputElement }) => onChange({ value: event.currentTarget.value }),
  };

  return (
    <li class="condition">
      <select
        class="input"
        aria-label={words.field(number)}
        value={field}
        onChange={(event) => chooseField(event.currentTarget.value as Typed["field"])}
      >
        {Object.entries(words.fields).map(([name, label]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </select>
      <select
        class="input"
        aria-label={words.test(number)}
        value={`${is_negated ? "!" : ""}${operator}`}
        onChange={({ currentTarget: { value } }) =>
          onChange({
            operator: value.replace("!", "") as Typed["operator"],
            is_negated: value.startsWith("!"),
          })
        }
      >
        {operators.flatMap((name) => [
          <option key={name} value={name}>
            {words.operators[name]}
          </option>,
          <option key={`!${name}`} value={`!${name}`}>
            {words.negated[name]}
          </option>,
        ])}
      </select>
      {isLength ? (
        <span class="condition-value">
          <input {...input} type="number" min={0} max={10_000} step="any" placeholder="10" />
          {words.examples.longer_than}
        </span>
      ) : (
        <span class="condition-value">
          <input {...input} type="text" dir="auto" maxLength={LONGEST_VALUE} {...VERBATIM} />
        </span>
      )}
      <IconButton icon={X} label={words.remove(number)} onClick={onRemove} />
      {problem && (
        <p id={id} class="field-problem" role="alert">
          {words.problem(problem)}
        </p>
      )}
    </li>
  );
}
