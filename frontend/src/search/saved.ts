import { signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import type { components } from "../api/schema";
import type { SearchQuery } from "../api/types";

export type SavedSearch = components["schemas"]["SavedSearch"];

/** In order of name. */
export const savedSearches = signal<SavedSearch[]>([]);

/** Removed here, perhaps with Undo still on offer. */
export const leavingSearchIds = new Set<number>();

export const savedSearchOf = (id: number) => savedSearches.value.find((search) => search.id === id);

export function queryOfSaved({ q, filter, order, feed_id, category_id, label_id }: SavedSearch): SearchQuery {
  return {
    q,
    filter,
    order,
    feed_id: feed_id ?? undefined,
    category_id: category_id ?? undefined,
    label_id: label_id ?? undefined,
  };
}

let latestLoad = 0;

export async function loadSavedSearches(): Promise<void> {
  const load = ++latestLoad;
  const loaded = await dataOf(api.GET("/api/searches"));
  if (load === latestLoad) savedSearches.value = loaded.filter(({ id }) => !leavingSearchIds.has(id));
}
