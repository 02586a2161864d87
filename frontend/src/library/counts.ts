import { computed, effect, signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { ignoreApiError } from "../api/errors";
import type { Article, Counts } from "../api/types";
import { queueLength } from "../sync/queue";
import { isWaiting } from "./actions";
import { feeds } from "./feeds";

export interface Tally {
  all: number;
  favourites: number;
  saved: number;
  archived: number;
  unreadByFeed: ReadonlyMap<number, number>;
}

export const tally = signal<Tally>({ all: 0, favourites: 0, saved: 0, archived: 0, unreadByFeed: new Map() });

export const unreadInFeed = (id: number) => tally.value.unreadByFeed.get(id) ?? 0;

// Summed here, so that moving or dropping a feed moves the figures at once.
export const unreadByFolder = computed(() => {
  const sums = new Map<number | undefined, number>();
  for (const { id, category } of feeds.value) {
    sums.set(category?.id, (sums.get(category?.id) ?? 0) + unreadInFeed(id));
  }
  return sums;
});

export const unreadTotal = computed(() => [...unreadByFolder.value.values()].reduce((a, b) => a + b, 0));

let hasCounts = false;
let isBehind = false;
let received = 0;

export function receiveCounts(counts: Counts): void {
  received++;
  // Figures that predate a waiting mark would jump back for a moment.
  isBehind = queueLength.peek() > 0;
  if (isBehind && hasCounts) return;
  hasCounts = true;
  tally.value = {
    all: counts.all,
    favourites: counts.favorites,
    saved: counts.saved,
    archived: counts.archived,
    unreadByFeed: new Map(counts.feeds.map(({ feed_id, unread }) => [feed_id, unread])),
  };
}

export async function loadCounts(): Promise<void> {
  const before = received;
  const counts = await dataOf(api.GET("/api/counts"));
  // Other figures came meanwhile, and nothing says which are the newer.
  if (received !== before) return loadCounts();
  receiveCounts(counts);
}

effect(() => {
  if (queueLength.value === 0 && isBehind) loadCounts().catch(ignoreApiError);
});

/** Moves the figures ahead of the server's. */
export function shiftCounts(unreadByFeed: Iterable<[number, number]>): void {
  const shifted = new Map(tally.value.unreadByFeed);
  for (const [id, change] of unreadByFeed) shifted.set(id, Math.max(0, (shifted.get(id) ?? 0) + change));
  tally.value = { ...tally.value, unreadByFeed: shifted };
}

/** Moves the collections' figures for an article that changes, goes or comes back. */
export function shiftTotals(before: Article | undefined, after: Article | undefined): void {
  const shift = (total: number, counts: (article: Article) => boolean) =>
    Math.max(0, total - Number(!!before && counts(before)) + Number(!!after && counts(after)));
  const { favourites, saved, archived } = tally.value;
  tally.value = {
    ...tally.value,
    favourites: shift(favourites, (article) => article.is_favorite),
    saved: shift(saved, isWaiting),
    archived: shift(archived, (article) => article.is_archived),
  };
}
