import { api, dataOf } from "../api/client";
import type { Article, ListQuery, MarkAllRequest } from "../api/types";
import { defineAction } from "../sync/queue";
import { feedsById } from "./feeds";

export type Marks = Partial<Pick<Article, "is_read" | "is_favorite">>;

export const markAction = defineAction("mark", (body: Marks & { ids: number[] }) =>
  api.PATCH("/api/articles", { body }),
);

export const markAllAction = defineAction("mark-all", (body: MarkAllRequest) =>
  dataOf(api.POST("/api/articles/mark-read", { body })),
);

export const undoMarkAllAction = defineAction("undo-mark-all", (path: { undo_id: number }) =>
  api.POST("/api/articles/mark-read/{undo_id}/undo", { params: { path } }),
);

export const positionAction = defineAction("position", (to: { id: number; position: number }) =>
  api.PUT("/api/articles/{article_id}/position", {
    params: { path: { article_id: to.id } },
    body: { position: to.position },
  }),
);

/** Lists sort by this, and nothing counts as published after it was found. */
export function timeOf({ published_at, discovered_at }: Article): number {
  return Math.min(Date.parse(published_at ?? discovered_at), Date.parse(discovered_at));
}

type Scope = Pick<ListQuery, "filter" | "feed_id" | "category_id" | "max_id"> & {
  older_than?: string | null;
};

/** Whether the server would count the article in this scope. */
export function isInScope(article: Article, scope: Scope): boolean {
  const feed = article.feed && feedsById.peek().get(article.feed.id);
  return (
    (scope.filter !== "favorites" || article.is_favorite) &&
    (scope.filter !== "unread" || !article.is_read) &&
    (!scope.feed_id || scope.feed_id === feed?.id) &&
    (!scope.category_id || scope.category_id === feed?.category?.id) &&
    article.id <= (scope.max_id ?? article.id) &&
    (!scope.older_than || timeOf(article) < Date.parse(scope.older_than))
  );
}

/** Returns a function that lays the actions still waiting over an article as the server has it. */
export function pendingChanges(): (article: Article) => Article {
  const scopes = markAllAction.pending();
  const changes = new Map<number, Partial<Article>>();
  const change = (id: number, fields: Partial<Article>) => changes.set(id, { ...changes.get(id), ...fields });
  for (const { ids, ...marks } of markAction.pending()) for (const id of ids) change(id, marks);
  for (const { id, position } of positionAction.pending()) change(id, { position });

  return (article) => ({
    ...article,
    is_read: article.is_read || scopes.some((scope) => isInScope(article, scope)),
    ...changes.get(article.id),
  });
}
