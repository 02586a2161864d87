import { effect, signal, untracked } from "@preact/signals";
import { isReachable } from "../api/connection";
import { navigate, place, returnTo } from "../lib/router";
import { beforeLeaving } from "../lib/timing";
import { viewName, viewQuery } from "../library/views";
import { optionsOf } from "../preferences/modules";
import { SUGGESTED } from "../suggestions/drawing";
import { ArticleList, isSearch, keyOf, type Query } from "./article-list";
import { openArticleId, type ReadingRoute, readingHref, readingRoute } from "./route";
import { saveList, takeSavedList } from "./saved";

const KEPT_FOR_BACK = 8;
const SEARCHABLE = /[\p{L}\p{N}]/u;

export const currentList = signal<ArticleList>();

const recent = new Map<string, ArticleList>();

function queryOf({ view, search }: ReadingRoute): Query {
  if (search && SEARCHABLE.test(search.text)) {
    const order = search.isByRelevance ? "relevance" : "newest";
    const within = search.isEverywhere ? {} : viewQuery(view);
    return { ...within, q: `${within.q ?? ""} ${search.text}`.trim(), order };
  }
  if (view.kind === "search") return viewQuery(view);
  if (view.kind === "for-you") return SUGGESTED;
  const { order, unread_only } = optionsOf(view);
  return { ...viewQuery(view), ...(unread_only && { filter: "unread" }), order: order ?? "newest" };
}

function listFor(route: ReadingRoute, isResumed: boolean): ArticleList {
  const query = queryOf(route);
  const key = keyOf(query);
  const saved = takeSavedList(key);
  const known = recent.get(key);
  if (known && (isResumed || route.articleId)) {
    if (known !== currentList.value) known.reconnect();
    return known;
  }
  if (saved && isResumed && isReachable.value) return ArticleList.restore(query, saved);

  const list = new ArticleList(query);
  const previous = currentList.value;
  if (previous && route.search && isSearch(query)) {
    // While someone types, the last results stay until the next are here.
    list.ids.value = previous.ids.value;
    list.total.value = previous.total.value;
    list.matches = previous.matches;
  }
  void list.reload();
  return list;
}

/** Keeps `currentList` in step with the address. Returns a function that stops. */
export function followAddress(): () => void {
  let isFirst = true;
  return effect(() => {
    const route = readingRoute.value;
    untracked(() => {
      const exists = route && viewName(route.view) !== undefined;
      const list = exists ? listFor(route, isFirst || place.value.isResumed) : undefined;
      isFirst = false;
      currentList.value = list;
      if (!list) return;
      if (route?.articleId) list.cursorId.value = route.articleId;
      recent.delete(keyOf(list.query));
      recent.set(keyOf(list.query), list);
      for (const key of [...recent.keys()].slice(0, -KEPT_FOR_BACK)) recent.delete(key);
    });
  });
}

// Someone who reloads at the top of a list, with nothing open, wants what is new.
beforeLeaving(() => {
  const list = currentList.value;
  saveList(list?.anchor || openArticleId.value ? list?.save() : undefined);
});

export function openArticle(articleId: number): void {
  const route = readingRoute.value;
  // Stepping through articles leaves one entry in the history, so Back returns to the list.
  if (route) navigate(readingHref({ ...route, articleId }), { replace: route.articleId !== undefined });
}

export function closeArticle(): void {
  const route = readingRoute.value;
  if (route?.articleId) returnTo(readingHref({ ...route, articleId: undefined }));
}

/** Loads the view afresh, with the options that it has now. */
export function reopenView(): void {
  const route = readingRoute.value;
  if (route) navigate(readingHref({ view: route.view }), { replace: true });
}

/** The row before or after the cursor; with no cursor, the one at the top of the pane. */
export function neighbourOf(list: ArticleList, step: number): number | undefined {
  const ids = list.ids.value;
  const index = ids.indexOf(list.cursorId.value ?? -1);
  return index < 0 ? (list.anchor?.id ?? ids[0]) : ids[index + step];
}

export async function moveCursor(step: 1 | -1, { open }: { open: boolean }): Promise<void> {
  const list = currentList.value;
  if (!list) return;
  if (step > 0 && neighbourOf(list, step) === undefined) await list.loadMore();
  const id = neighbourOf(list, step);
  if (id === undefined || list !== currentList.value) return;
  list.cursorId.value = id;
  if (open) openArticle(id);
}
