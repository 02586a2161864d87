import { beforeLeaving } from "../lib/timing";
import { showToast, toasts } from "./toasts";

/** For what the server cannot take back: it is sent only once Undo is no longer on offer. */
export function unlessUndone(message: string, { commit, undo }: { commit(): void; undo(): void }): void {
  let isSettled = false;
  const settle = (outcome: () => void) => {
    if (isSettled) return;
    isSettled = true;
    stopWatching();
    stopListening();
    dismiss();
    outcome();
  };
  const dismiss = showToast(message, { undo: () => settle(undo) });
  const toast = toasts.peek().at(-1);
  // Pressing Undo dismisses the message first, and must get its turn.
  const stopWatching = toasts.subscribe((shown) => {
    if (!shown.some((other) => other === toast)) queueMicrotask(() => settle(commit));
  });
  const stopListening = beforeLeaving(() => settle(commit));
}
