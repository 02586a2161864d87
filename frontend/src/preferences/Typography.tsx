import { Minus, Plus } from "lucide-preact";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";
import { Choice } from "../ui/Choice";
import { Popover } from "../ui/Dialog";
import { appearance, setAppearance, stepTextSize } from "./modules";

export function ThemeChoice() {
  const words = t().appearance;
  return (
    <Choice
      label={words.theme}
      options={words.themes}
      value={appearance.value.theme}
      onChange={(theme) => setAppearance({ theme })}
    />
  );
}

export function Typography() {
  const words = t().appearance;
  const { typeface, text_size, line_width } = appearance.value;
  return (
    <>
      <Choice
        label={words.typeface}
        options={words.typefaces}
        value={typeface}
        onChange={(typeface) => setAppearance({ typeface })}
      />
      <div class="setting">
        <span>{words.textSize}</span>
        <div class="choice stepper">
          <IconButton icon={Minus} label={t().keys.smaller} onClick={() => stepTextSize(-1)} />
          <output aria-label={words.textSize}>{text_size}</output>
          <IconButton icon={Plus} label={t().keys.larger} onClick={() => stepTextSize(1)} />
        </div>
      </div>
      <Choice
        label={words.width}
        options={words.widths}
        value={line_width}
        onChange={(line_width) => setAppearance({ line_width })}
      />
    </>
  );
}

export function TypographyPopover({ anchor }: { anchor: Element }) {
  return (
    <Popover label={t().reader.typography} anchor={anchor}>
      <div class="form typography">
        <Typography />
        <ThemeChoice />
      </div>
    </Popover>
  );
}
