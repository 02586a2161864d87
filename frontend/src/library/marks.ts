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
  withImplied,
} from "./actions";
import { articleOf, changeArticle, knownArticles } from "./articles";
import { shiftCounts, shiftTotals, unreadInFeed } from "./counts";
import { feeds } from "./feeds";

const IDS_A_REQUEST = 1000;

/** Shows marks on an article, and returns a function that takes them back. */
function show(id: number, marks: Marks): () => void {
  const before = articleOf(id);
  if (!before) return () => {};
  const after = { ...before, ...marks };
  changeArticle(id, marks);
  if (after.is_read !== before.is_read) shiftCounts(oneEach([before], after.is_read ? -1 : 1));
  shiftTotals(before, after);
  const fields = Object.keys(marks) as (keyof Marks)[];
  return () => show(id, Object.fromEntries(fields.map((field) => [field, before[field]])));
}

const oneEach = (articles: Article[], step: number) =>
  articles.flatMap(({ feed }): [number, number][] => (feed ? [[feed.id, step]] : []));

export function mark(ids: number[], field: keyof Marks, value: boolean): void {
  const marks = withImplied({ [field]: value });
  for (let start = 0; start < ids.length; start += IDS_A_REQUEST) {
    const changed = ids.slice(start, start + IDS_A_REQUEST).filter((id) => articleOf(id)?.[field] === !value);
    if (changed.length === 0) continue;
    const undos = batch(() => changed.map((id) => show(id, marks)));
    markAction.enqueue({ ids: changed, ...marks }, () => batch(() => undos.map((undo) => undo())));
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
  if (scope.q || scope.older_than || scope.filter || scope.label_id) return oneEach(seen, 1);
  return feeds.value
    .filter(({ id }) => id === (scope.feed_id ?? id))
    .filter(({ category }) => !scope.category_id || scope.category_id === category?.id)
    .map(({ id }) => [id, unreadInFeed(id)]);
}

/** Only the server can tell what a search finds, so `listed` gives the matches that are on show. */
export function markAllRead(scope: MarkAllRequest, afterUndo?: () => void, listed: number[] = []): void {
  const known = scope.q ? listed.flatMap((id) => articleOf(id) ?? []) : knownArticles();
  const seen = known.filter((article) => !article.is_read && isInScope(article, scope));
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
