import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { type SavedSearch, savedSearches } from "./saved";

/** A saved search goes with the feed, folder or label that it looks in. */
export function searchesIn(place: "feed_id" | "category_id" | "label_id", ids: number[]): SavedSearch[] {
  return savedSearches.value.filter((search) => ids.includes(search[place] ?? 0));
}

/** Adds to the message about a deletion that these searches go too. */
export function withLostSearches(message: string, lost: SavedSearch[]): string {
  return lost.length > 0 ? `${message.replace(/\.?$/, ".")} ${t().searches.lost(lost.length)}` : message;
}

/** Undo makes a deleted folder anew, under another id. This gives it the old one's searches and rules. */
export async function handOnFolder(oldId: number, id: number, searches: SavedSearch[]): Promise<void> {
  for (const { id: _, ...search } of searches) {
    await api.POST("/api/searches", { body: { ...search, category_id: id } });
  }
  for (const { id: rule_id, missing: _, ...rule } of await dataOf(api.GET("/api/rules"))) {
    if (rule.scope.kind !== "folder" || rule.scope.id !== oldId) continue;
    const body = { ...rule, scope: { ...rule.scope, id } };
    await api.PUT("/api/rules/{rule_id}", { params: { path: { rule_id } }, body });
  }
}
