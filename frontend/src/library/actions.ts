import { api, dataOf } from "../api/client";
import type { Article, ListQuery, MarkAllRequest } from "../api/types";
import { defineAction } from "../sync/queue";
import { feedsById } from "./feeds";
import { isSameName, labelOf } from "./labels";

export type Marks = Partial<Pick<Article, "is_read" | "is_favorite" | "is_saved" | "is_archived">>;

/** Archiving saves, and un-saving un-archives. */
export const withImplied = (marks: Marks): Marks => ({
  ...(marks.is_archived && { is_saved: true }),
  ...(marks.is_saved === false && { is_archived: false }),
  ...marks,
});

export const isWaiting = (article: Article) => article.is_saved && !article.is_archived;

export const titleAction = defineAction("title", ({ id, title }: { id: number; title: string }) =>
  api.PATCH("/api/articles/{article_id}", { params: { path: { article_id: id } }, body: { title } }),
);

interface Labelling {
  id: number;
  name: string;
  isOn: boolean;
}

// One label at a time, so that a change sent late spares those added on another device.
export const labelAction = defineAction("label", ({ id, name, isOn }: Labelling) =>
  api.PATCH("/api/articles", { body: { ids: [id], [isOn ? "add_labels" : "remove_labels"]: [name] } }),
);

export function relabelled(names: string[], { name, isOn }: Labelling): string[] {
  const others = names.filter((other) => !isSameName(other, name));
  return isOn ? [...others, name] : others;
}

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

type Scope = Pick<ListQuery, "filter" | "feed_id" | "category_id" | "label_id" | "max_id"> & {
  older_than?: string | null;
};

/** Whether the server would count the article in this scope. */
export function isInScope(article: Article, scope: Scope): boolean {
  const feed = article.feed && feedsById.peek().get(article.feed.id);
  return (
    (scope.filter !== "favorites" || article.is_favorite) &&
    (scope.filter !== "unread" || !article.is_read) &&
    (scope.filter !== "saved" || isWaiting(article)) &&
    (scope.filter !== "archived" || article.is_archived) &&
    (!scope.label_id || article.labels.includes(labelOf(scope.label_id)?.name ?? "")) &&
    (!scope.feed_id || scope.feed_id === feed?.id) &&
    (!scope.category_id || scope.category_id === feed?.category?.id) &&
    article.id <= (scope.max_id ?? article.id) &&
    (!scope.older_than || timeOf(article) < Date.parse(scope.older_than))
  );
}

/** Returns a function that lays the actions still waiting over an article as the server has it. */
export function pendingChanges(): (article: Article) => Article {
  const scopes = markAllAction.pending().filter(({ q }) => !q);
  const labellings = labelAction.pending();
  const changes = new Map<number, Partial<Article>>();
  const change = (id: number, fields: Partial<Article>) => changes.set(id, { ...changes.get(id), ...fields });
  for (const { ids, ...marks } of markAction.pending()) for (const id of ids) change(id, marks);
  for (const { id, ...fields } of titleAction.pending()) change(id, fields);
  for (const { id, position } of positionAction.pending()) change(id, { position });

  return (article) => ({
    ...article,
    is_read: article.is_read || scopes.some((scope) => isInScope(article, scope)),
    labels: labellings.filter(({ id }) => id === article.id).reduce(relabelled, article.labels),
    ...changes.get(article.id),
  });
}

// Not with its screen, which is loaded late: the queue stops at a kind that it does not know.
export const deleteSubmissionAction = defineAction("delete-submission", ({ id }: { id: number }) =>
  api.DELETE("/api/admin/submissions/{submission_id}", { params: { path: { submission_id: id } } }),
);
