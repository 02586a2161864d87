import type { Match } from "../api/types";
import { Shelf } from "../lib/storage";

/** The row at the top of the pane, and how many pixels of it are scrolled away. */
export interface Anchor {
  id: number;
  offset: number;
}

/** What a reload needs to put a list back as it was. Rows are fetched again as they come into sight. */
export interface SavedList {
  key: string;
  ids: number[];
  matches: [number, Match][];
  cursor?: string;
  maxId?: number;
  total: number;
  isComplete: boolean;
  anchor?: Anchor;
}

const shelf = new Shelf<SavedList>(sessionStorage, "list");
let isForgotten = false;

export function saveList(list: SavedList | undefined): void {
  if (!list || isForgotten || !shelf.set(list)) shelf.remove();
}

/** The list that this tab showed before it was reloaded. It is handed out once. */
export function takeSavedList(key: string): SavedList | undefined {
  const saved = shelf.get();
  shelf.remove();
  isForgotten = false;
  return saved?.key === key ? saved : undefined;
}

export function forgetLists(): void {
  isForgotten = true;
  shelf.remove();
}
