import "./toasts.css";
import { X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { IconButton } from "./Button";
import { dismissToast, runToastAction, type Toast, toasts } from "./toasts";

const SHOWN_MS = 4000;
const SHOWN_TO_ACT_MS = 10_000;

export function Toasts() {
  return (
    <div class="toasts" role="log" aria-label={t().app.messages}>
      {toasts.value.map((toast) => (
        <ToastView key={toast.id} toast={toast} />
      ))}
    </div>
  );
}

function ToastView({ toast }: { toast: Toast }) {
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    if (isHeld || (toast.action && !toast.isUndo)) return;
    const timer = setTimeout(
      dismissToast,
      toast.isUndo || toast.isFailure ? SHOWN_TO_ACT_MS : SHOWN_MS,
      toast.id,
    );
    return () => clearTimeout(timer);
  }, [toast, isHeld]);

  return (
    <div
      class="toast"
      data-failure={toast.isFailure}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocusIn={() => setHeld(true)}
      onFocusOut={() => setHeld(false)}
    >
      <p>{toast.message}</p>
      {toast.action && (
        <button type="button" class="toast-action" onClick={() => runToastAction(toast)}>
          {toast.action.label}
        </button>
      )}
      <IconButton icon={X} label={t().app.dismiss} onClick={() => dismissToast(toast.id)} />
    </div>
  );
}
