import { api, dataOf } from "../api/client";
import type { Match } from "../api/types";
import { t } from "../i18n";
import { articleOf } from "../library/articles";
import { mark } from "../library/marks";
import { showToast } from "../ui/toasts";

/** Stands for the suggestions where a list's query is wanted. They are all unread. */
export const SUGGESTED = { filter: "unread", isSuggested: true } as const;

export const isSuggested = (query: object) => "isSuggested" in query;

/** One draw, as the only page of a list. */
export async function drawSuggestions() {
  const articles = await dataOf(api.GET("/api/recommendations"));
  const matches = articles.map(({ id, reason }): [number, Match] => [id, { reason }]);
  return { articles, matches, pagination: { total_items: articles.length, next_cursor: null, max_id: 0 } };
}

/** Only those on show: no filter on the server names them. */
export function markSuggestionsRead(ids: number[]): void {
  const unread = ids.filter((id) => articleOf(id)?.is_read === false);
  if (unread.length === 0) return;
  mark(unread, "is_read", true);
  showToast(t().suggestions.marked, { undo: () => mark(unread, "is_read", false) });
}
