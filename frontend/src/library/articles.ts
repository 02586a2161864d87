import { batch, type Signal, signal } from "@preact/signals";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { type Marks, pendingChanges } from "./actions";

/** Every article that this tab has seen, once, so that a mark shows wherever the article does. */

interface Slot {
  article: Signal<Article | undefined>;
  /** When the request that brought it was made. */
  fetchedAt: number;
  changedAt: number;
}

const slots = new Map<number, Slot>();

/** What was fetched before this moment may have changed in bulk since. */
export const expiredAt = signal(0);

/** Deleted in this tab, though the server may not know yet. */
export const deletedIds = new Set<number>();

function slotOf(id: number): Slot {
  const slot = slots.get(id) ?? { article: signal(), fetchedAt: -1, changedAt: -1 };
  slots.set(id, slot);
  return slot;
}

export const articleOf = (id: number) => slotOf(id).article.value;
export const isCurrent = (id: number) => slotOf(id).fetchedAt >= expiredAt.value;
export const knownArticles = () => [...slots.values()].flatMap((slot) => slot.article.peek() ?? []);

export const isKnown = (id: number) => slots.get(id)?.article.peek() !== undefined;

export function expireArticle(id: number): void {
  slotOf(id).fetchedAt = -1;
}

export function expireArticles(): void {
  expiredAt.value = performance.now();
}

export function receiveArticles(articles: Article[], fetchedAt: number): void {
  const withPending = pendingChanges();
  batch(() => {
    for (const article of articles) {
      const slot = slotOf(article.id);
      const known = slot.article.peek();
      // An answer that set out before a change must not undo it.
      const newer = known && Math.max(slot.changedAt, slot.fetchedAt) > fetchedAt;
      if (!newer) slot.article.value = withPending(article);
      slot.fetchedAt = Math.max(slot.fetchedAt, fetchedAt);
    }
  });
}

export function changeArticle(id: number, change: Partial<Article>): void {
  const slot = slots.get(id);
  const known = slot?.article.peek();
  if (!slot || !known) return;
  slot.changedAt = performance.now();
  slot.article.value = { ...known, ...change };
}

/** Marks made anywhere, as the server reports them. */
export function receiveMarks(marked: (Marks & { id: number })[]): void {
  const withPending = pendingChanges();
  batch(() => {
    for (const marks of marked) {
      const known = slots.get(marks.id)?.article.peek();
      if (known) changeArticle(marks.id, withPending({ ...known, ...marks }));
    }
  });
}

export const headlineOf = (article: Article) =>
  article.title || (article.feed ? "" : article.url) || t().list.untitled;

/** An untitled post has its first words as its title. This is how many characters of its text those are. */
export function borrowedLength({ title, summary }: Article): number {
  const words = title.replace(/…$/, "");
  return summary === title || (words !== title && summary.startsWith(words)) ? words.length : 0;
}

export const audioOf = (article: Article) =>
  article.enclosures.find((enclosure) => enclosure.mime_type.startsWith("audio/"));
