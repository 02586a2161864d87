import "./copyable.css";
import { Copy } from "lucide-preact";
import { useRef } from "preact/hooks";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";
import { showToast } from "../ui/toasts";

/** Over plain HTTP there is no `navigator.clipboard`. If copying is refused, the text stays selected. */
export function copy(element: HTMLElement): void {
  getSelection()?.selectAllChildren(element);
  const isCopied = document.execCommand("copy");
  if (isCopied) getSelection()?.removeAllRanges();
  showToast(isCopied ? t().apps.copied : t().apps.notCopied, { isFailure: !isCopied });
}

export function Copyable({ label, text }: { label: string; text: string }) {
  const code = useRef<HTMLElement>(null);
  return (
    <li class="copyable">
      <div>
        <span class="hint">{label}</span>
        <code ref={code} translate={false}>
          {text}
        </code>
      </div>
      <IconButton
        icon={Copy}
        label={t().apps.copy(label)}
        onClick={() => code.current && copy(code.current)}
      />
    </li>
  );
}
