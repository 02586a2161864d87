import { computed, effect, signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { ignoreApiError } from "../api/errors";
import type { Counts } from "../api/types";
import { queueLength } from "../sync/queue";
import { feeds } from "./feeds";

export interface Tally {
  favourites: number;
  unreadByFeed: ReadonlyMap<number, number>;
}

export const tally = signal<Tally>({ favourites: 0, unreadByFeed: new Map() });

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

export function receiveCounts(counts: Counts): void {
  // Figures that predate a waiting mark would jump back for a moment.
  isBehind = queueLength.peek() > 0;
  if (isBehind && hasCounts) return;
  hasCounts = true;
  tally.value = {
    favourites: counts.favorites,
    unreadByFeed: new Map(counts.feeds.map(({ feed_id, unread }) => [feed_id, unread])),
  };
}

export async function loadCounts(): Promise<void> {
  receiveCounts(await dataOf(api.GET("/api/counts")));
}

effect(() => {
  if (queueLength.value === 0 && isBehind) loadCounts().catch(ignoreApiError);
});

/** Moves the figures ahead of the server's. */
export function shiftCounts(unreadByFeed: Iterable<[number, number]>, favourites = 0): void {
  const shifted = new Map(tally.value.unreadByFeed);
  for (const [id, change] of unreadByFeed) shifted.set(id, Math.max(0, (shifted.get(id) ?? 0) + change));
  tally.value = { favourites: Math.max(0, tally.value.favourites + favourites), unreadByFeed: shifted };
}
