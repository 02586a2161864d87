import { batch, computed, signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import type { Feed, Folder } from "../api/types";
import { collator } from "../i18n/format";

export const feeds = signal<Feed[]>([]);
export const folders = signal<Folder[]>([]);

const byName = <T extends { name: string }>(items: T[]) =>
  items.toSorted((a, b) => collator.value.compare(a.name, b.name));

export const feedsById = computed(() => new Map(feeds.value.map((feed) => [feed.id, feed])));
export const sortedFolders = computed(() => byName(folders.value));

/** Each folder's feeds in order of name; those in no folder are under null. */
export const feedsByFolder = computed(() => {
  const groups = new Map<number | null, Feed[]>();
  for (const feed of byName(feeds.value)) {
    const id = feed.category?.id ?? null;
    if (!groups.get(id)?.push(feed)) groups.set(id, [feed]);
  }
  return groups;
});

export const isFailing = (feed: Feed) => feed.is_active && feed.last_error !== null;

let latestLoad = 0;

export async function loadFeeds(): Promise<void> {
  const load = ++latestLoad;
  const [loadedFeeds, loadedFolders] = await Promise.all([
    dataOf(api.GET("/api/feeds")),
    dataOf(api.GET("/api/categories")),
  ]);
  if (load !== latestLoad) return;
  batch(() => {
    feeds.value = loadedFeeds.map(keepIdentity);
    folders.value = loadedFolders;
  });
}

/** An unchanged feed stays the same object, so that its rows are not drawn again. */
function keepIdentity(feed: Feed): Feed {
  const known = feedsById.peek().get(feed.id);
  return known && JSON.stringify(known) === JSON.stringify(feed) ? known : feed;
}

/** Adds or replaces feeds. A load that is under way predates them, and is dropped. */
export function putFeeds(changed: Feed[]): void {
  latestLoad++;
  feeds.value = [...new Map([...feeds.value, ...changed].map((feed) => [feed.id, feed])).values()];
}

export function dropFeeds(dropped: Feed[]): void {
  latestLoad++;
  const ids = new Set(dropped.map((feed) => feed.id));
  feeds.value = feeds.value.filter((feed) => !ids.has(feed.id));
}
