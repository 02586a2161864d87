export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export interface Delayed {
  (): void;
  /** Run now if a run is waiting. */
  flush(): void;
}

/** Runs `work` once, `ms` after the first of a burst of calls, so that a steady stream cannot starve it. */
export function coalesced(work: () => unknown, ms: number): Delayed {
  let timer: number | undefined;
  const flush = () => {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    work();
  };
  const schedule = () => {
    timer ??= window.setTimeout(flush, ms);
  };
  return Object.assign(schedule, { flush });
}

/** The last moment that a page is sure to get, on phones too. Returns a function that stops listening. */
export function beforeLeaving(work: () => void): () => void {
  const listening = new AbortController();
  window.addEventListener("pagehide", work, listening);
  document.addEventListener("visibilitychange", () => document.hidden && work(), listening);
  return () => listening.abort();
}
