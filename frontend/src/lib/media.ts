import { type ReadonlySignal, signal } from "@preact/signals";

function matches(query: string): ReadonlySignal<boolean> {
  const list = matchMedia(query);
  const state = signal(list.matches);
  list.addEventListener("change", () => {
    state.value = list.matches;
  });
  return state;
}

// The stylesheets use the same two widths.
export const hasSidebar = matches("(min-width: 1100px)");
export const isPhone = matches("(max-width: 759px)");
export const prefersDark = matches("(prefers-color-scheme: dark)");
