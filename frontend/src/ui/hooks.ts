import { useEffect, useState } from "preact/hooks";
import { isReachable } from "../api/connection";

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Leafpost` : "Leafpost";
  }, [title]);
}

/** Loads again whenever `key` changes or the server comes back. The last value stays meanwhile. */
export function useLoaded<T>(load: () => Promise<T>, key?: unknown) {
  const [state, setState] = useState<{ value?: T; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  const isBack = isReachable.value && state.error !== undefined;

  useEffect(() => {
    let isWanted = true;
    load().then(
      (value) => isWanted && setState({ value }),
      (error: unknown) => isWanted && setState(({ value }) => ({ value, error })),
    );
    return () => {
      isWanted = false;
    };
  }, [key, attempt, isBack]);

  return { ...state, reload: () => setAttempt((count) => count + 1) };
}
