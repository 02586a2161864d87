import "./dialog.css";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { IconButton } from "./Button";
import { closeOverlay } from "./overlay";

const GAP = 6;
const EDGE = 8;

interface LayerProps {
  label: string;
  class: string;
  /** What it hangs from. On a phone every layer is a sheet at the bottom instead. */
  anchor?: Element;
  children: ComponentChildren;
}

/** A native modal dialog, which brings the focus trap, Escape and the inert page with it. */
export function Layer({ label, anchor, children, ...rest }: LayerProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const isPressedOutside = useRef(false);
  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return;
    dialog.showModal();
    if (anchor) hangFrom(anchor, dialog);
  }, [anchor]);

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape does for the keyboard what the backdrop does.
    <dialog
      ref={ref}
      class={`layer ${rest.class}`}
      aria-label={label}
      onCancel={closeOverlay}
      onPointerDown={(event) => {
        isPressedOutside.current = event.target === ref.current;
      }}
      onClick={(event) => isPressedOutside.current && event.target === ref.current && closeOverlay()}
    >
      <div class="layer-body">{children}</div>
    </dialog>
  );
}

function hangFrom(anchor: Element, dialog: HTMLDialogElement): void {
  const from = anchor.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = dialog;
  const left = from.left + width > innerWidth - EDGE ? from.right - width : from.left;
  const top = from.bottom + GAP + height > innerHeight - EDGE ? from.top - GAP - height : from.bottom + GAP;
  dialog.style.setProperty("--left", `${Math.max(EDGE, left)}px`);
  dialog.style.setProperty("--top", `${Math.max(EDGE, top)}px`);
}

export function Dialog({
  title,
  isWide,
  children,
}: {
  title: string;
  isWide?: boolean;
  children: ComponentChildren;
}) {
  return (
    <Layer label={title} class={isWide ? "dialog dialog-wide" : "dialog"}>
      <div class="dialog-head">
        <h2>{title}</h2>
        <IconButton icon={X} label={t().app.close} onClick={closeOverlay} />
      </div>
      {children}
    </Layer>
  );
}

export function Popover(props: { label: string; anchor: Element; children: ComponentChildren }) {
  return <Layer class="popover popover-padded" {...props} />;
}
