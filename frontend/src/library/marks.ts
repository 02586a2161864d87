import { batch } from "@preact/signals";
import type { Article, MarkAllRequest } from "../api/types";
import { t } from "../i18n";
import { showToast } from "../ui/toasts";
import {
  isInScope,
  type Marks,
  markAction,
  markAllAction,
  positionAction,
  undoMarkAllAction,
} from "./actions";
import { articleOf, changeArticle, knownArticles } from "./articles";
import { shiftCounts, unreadInFeed } from "./counts";
import { feeds } from "./feeds";

const IDS_A_REQUEST = 1000;

/** Shows one mark on articles, and returns those that it changed. */
function show(ids: number[], field: keyof Marks, value: boolean): number[] {
  const changed = ids.flatMap((id) => articleOf(id) ?? []).filter((article) => article[field] !== value);
  batch(() => {
    for (const { id } of changed) changeArticle(id, { [field]: value });
    if (field === "is_read") shiftCounts(oneEach(changed, value ? -1 : 1));
    else shiftCounts([], value ? changed.length : -changed.length);
  });
  return changed.map(({ id }) => id);
}

const oneEach = (articles: Article[], step: number) =>
  articles.flatMap(({ feed }): [number, number][] => (feed ? [[feed.id, step]] : []));

export function mark(ids: number[], field: keyof Marks, value: boolean): void {
  for (let start = 0; start < ids.length; start += IDS_A_REQUEST) {
    const changed = show(ids.slice(start, start + IDS_A_REQUEST), field, value);
    if (changed.length > 0) {
      markAction.enqueue({ ids: changed, [field]: value }, () => show(changed, field, !value));
    }
  }
}

export function toggleMark(article: Article, field: keyof Marks): void {
  mark([article.id], field, !article[field]);
}

export function savePosition(id: number, exact: number): void {
  const position = Math.round(Math.min(1, Math.max(0, exact)) * 1e4) / 1e4;
  if (position === articleOf(id)?.position) return;
  changeArticle(id, { position });
  positionAction.supersede((waiting) => waiting.id === id);
  positionAction.enqueue({ id, position });
}

/** How many unread articles each feed is about to lose, as far as can be told from here. */
function expectedDrop(scope: MarkAllRequest, seen: Article[]): [number, number][] {
  if (scope.older_than || scope.filter) return oneEach(seen, 1);
  return feeds.value
    .filter(({ id }) => id === (scope.feed_id ?? id))
    .filter(({ category }) => !scope.category_id || scope.category_id === category?.id)
    .map(({ id }) => [id, unreadInFeed(id)]);
}

export function markAllRead(scope: MarkAllRequest, afterUndo?: () => void): void {
  const seen = knownArticles().filter((article) => !article.is_read && isInScope(article, scope));
  const drop = expectedDrop(scope, seen);
  const showAs = (isRead: boolean) =>
    batch(() => {
      for (const { id } of seen) changeArticle(id, { is_read: isRead });
      shiftCounts(drop.map(([id, count]) => [id, isRead ? -count : count]));
    });

  showAs(true);
  const ticket = markAllAction.enqueue(scope, () => {
    showAs(false);
    dismiss();
  });
  const dismiss = showToast(scope.older_than ? t().list.markedOlder : t().list.markedAll, {
    async undo() {
      if (ticket.withdraw()) return showAs(false);
      const answer = await ticket.answer;
      if (!answer) return;
      showAs(false);
      await undoMarkAllAction.enqueue({ undo_id: answer.undo_id }, () => showAs(true)).answer;
      afterUndo?.();
    },
  });
}
