import "./swatches.css";
import { Check } from "lucide-preact";
import { t } from "../i18n";
import type { Messages } from "../i18n/en";

export type Palette = Partial<Record<keyof Messages["colours"], string>>;

interface Props {
  palette: Palette;
  value?: string;
  onChoose(colour: string): void;
}

export function Swatches({ palette, value, onChoose }: Props) {
  return (
    <div class="swatches">
      {(Object.entries(palette) as [keyof Palette, string][]).map(([name, colour]) => (
        <button
          key={name}
          type="button"
          class="swatch"
          style={{ "--colour": colour }}
          aria-label={t().colours[name]}
          title={t().colours[name]}
          aria-pressed={value === undefined ? undefined : value === colour}
          onClick={() => onChoose(colour)}
        >
          <span>{value === colour && <Check />}</span>
        </button>
      ))}
    </div>
  );
}
