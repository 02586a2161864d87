import { signal } from "@preact/signals";

/** The sidebar can be put away for a while, to leave the room to the article. */
export const isSidebarHidden = signal(false);

export function toggleSidebar(): void {
  isSidebarHidden.value = !isSidebarHidden.value;
}
