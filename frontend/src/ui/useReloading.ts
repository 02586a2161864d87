import { useEffect } from "preact/hooks";

/** Loads again a while after each answer, so that a slow server is not asked twice at once. */
export function useReloading(loaded: { value?: unknown; error?: unknown; reload(): void }, ms: number): void {
  useEffect(() => {
    const reloadIfSeen = () => document.hidden || loaded.reload();
    const timer = setTimeout(reloadIfSeen, ms);
    document.addEventListener("visibilitychange", reloadIfSeen);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", reloadIfSeen);
    };
  }, [loaded.value, loaded.error]);
}
