import { signal } from "@preact/signals";

export interface Place {
  path: string;
  params: URLSearchParams;
  /** True when the reader comes back (Back, reload) and expects things as they were. */
  isResumed: boolean;
}

const here = (isResumed: boolean): Place => ({
  path: location.pathname,
  params: new URLSearchParams(location.search),
  isResumed,
});

export const place = signal(here(true));

export function navigate(href: string, { replace = false, resume = false } = {}): void {
  const current = location.pathname + location.search;
  if (replace || href === current) history.replaceState(history.state, "", href);
  else history.pushState({ from: current }, "", href);
  place.value = here(resume);
}

/** Returns to `href`: by Back if that is where we came from, so that history does not pile up. */
export function returnTo(href: string): void {
  if (history.state?.from === href) history.back();
  else navigate(href, { replace: true, resume: true });
}

/** Makes plain links navigate in place. Modified clicks stay the browser's. */
export function startRouter(): void {
  window.addEventListener("popstate", () => {
    place.value = here(true);
  });
  document.addEventListener("click", (event) => {
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    const link = (event.target as Element).closest("a");
    if (!link || link.origin !== location.origin || link.target || link.hasAttribute("download")) return;
    event.preventDefault();
    navigate(link.pathname + link.search);
  });
}
