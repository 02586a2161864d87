import "./button.css";
import type { LucideIcon } from "lucide-preact";
import type { ButtonHTMLAttributes } from "preact";

type Attributes = Omit<ButtonHTMLAttributes<HTMLButtonElement>, "icon">;

interface ButtonProps extends Attributes {
  kind?: "primary" | "plain" | "quiet" | "danger";
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks, but keeps the focus. */
  isBusy?: boolean;
}

export function Button({ kind = "plain", icon: Icon, isBusy, children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      class="button"
      data-kind={kind}
      aria-disabled={isBusy}
      onClick={isBusy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {isBusy ? <span class="spinner" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Attributes {
  icon: LucideIcon;
  label: string;
  /** The key that does the same, for the tooltip. */
  shortcut?: string;
}

export function IconButton({ icon: Icon, label, shortcut, class: extra = "", ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      class={`icon-button ${extra}`}
      aria-label={label}
      title={shortcut ? `${label} (${shortcut})` : label}
      {...rest}
    >
      <Icon />
    </button>
  );
}
