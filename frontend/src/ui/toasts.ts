import { signal } from "@preact/signals";
import { t } from "../i18n";
import { describeError } from "../i18n/errors";

export interface Toast {
  id: number;
  message: string;
  action?: { label: string; run(): unknown };
  isUndo?: boolean;
  isFailure?: boolean;
}

const MOST_AT_ONCE = 3;

export const toasts = signal<Toast[]>([]);
let lastId = 0;

export function dismissToast(id: number): void {
  toasts.value = toasts.value.filter((toast) => toast.id !== id);
}

/** Returns a function that dismisses it. */
export function showToast(
  message: string,
  { undo, ...options }: Pick<Toast, "action" | "isFailure"> & { undo?(): unknown } = {},
): () => void {
  const id = ++lastId;
  const toast = {
    id,
    message,
    ...options,
    ...(undo && { isUndo: true, action: { label: t().app.undo, run: undo } }),
  };
  toasts.value = [...toasts.peek().filter((other) => other.message !== message), toast].slice(-MOST_AT_ONCE);
  return () => dismissToast(id);
}

export function showFailure(error: unknown): void {
  showToast(describeError(error), { isFailure: true });
}

export function runToastAction(toast: Toast | undefined): void {
  if (!toast) return;
  dismissToast(toast.id);
  toast.action?.run();
}

export const latestUndo = () => toasts.value.findLast((toast) => toast.isUndo);
