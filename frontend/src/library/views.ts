import { Archive, Bookmark, Inbox, Library, type LucideIcon, Sparkles, Star } from "lucide-preact";
import type { ListQuery } from "../api/types";
import { t } from "../i18n";
import { queryOfSaved, savedSearchOf } from "../search/saved";
import { tally, unreadByFolder, unreadInFeed, unreadTotal } from "./counts";
import { feeds, feedsById, folders } from "./feeds";
import { labelOf } from "./labels";

/** A view is one way into the library: what the sidebar lists and the middle pane shows. */

interface Collection {
  icon: LucideIcon;
  filter: NonNullable<ListQuery["filter"]>;
  /** The letter that follows `g`. */
  key: string;
  count(): number;
}

/** The views above the folders, in order. Each has its name as its address. */
export const COLLECTIONS = {
  unread: { icon: Inbox, filter: "unread", key: "u", count: () => unreadTotal.value },
  saved: { icon: Bookmark, filter: "saved", key: "l", count: () => tally.value.saved },
  archive: { icon: Archive, filter: "archived", key: "e", count: () => tally.value.archived },
  favourites: { icon: Star, filter: "favorites", key: "s", count: () => tally.value.favourites },
  "for-you": { icon: Sparkles, filter: "unread", key: "y", count: () => 0 },
  all: { icon: Library, filter: "all", key: "a", count: () => 0 },
} satisfies Record<string, Collection>;

export type CollectionName = keyof typeof COLLECTIONS;
export type View =
  { kind: CollectionName; id?: undefined } | { kind: "folder" | "feed" | "label" | "search"; id: number };

export const collectionNames = Object.keys(COLLECTIONS) as CollectionName[];

export const viewKey = ({ kind, id }: View) => (id === undefined ? kind : `${kind}:${id}`);
export const viewPath = ({ kind, id }: View) => (id === undefined ? `/${kind}` : `/${kind}/${id}`);

/** Whether a view is of articles that were picked, and so counts them all and not just the unread. */
export const isPicked = ({ kind }: View) => ["saved", "archive", "favourites", "label"].includes(kind);

/** Whether a view is in the order of saving. */
export const isQueue = ({ kind }: View) => kind === "saved" || kind === "archive";

/** Undefined for a feed, folder, label or saved search that does not exist. */
export function viewName(view: View): string | undefined {
  if (view.id === undefined) return t().views[view.kind];
  if (view.kind === "feed") return feedsById.value.get(view.id)?.name;
  if (view.kind === "label") return labelOf(view.id)?.name;
  if (view.kind === "search") return savedSearchOf(view.id)?.name;
  return folders.value.find(({ id }) => id === view.id)?.name;
}

export function viewCount(view: View): number {
  if (view.id === undefined) return COLLECTIONS[view.kind].count();
  if (view.kind === "label") return labelOf(view.id)?.count ?? 0;
  if (view.kind === "search") return 0;
  return view.kind === "feed" ? unreadInFeed(view.id) : (unreadByFolder.value.get(view.id) ?? 0);
}

type ViewQuery = Pick<ListQuery, "filter" | "feed_id" | "category_id" | "label_id"> & { q?: string };

export function viewQuery(view: View): ViewQuery {
  if (view.id === undefined) return { filter: COLLECTIONS[view.kind].filter };
  if (view.kind === "label") return { label_id: view.id };
  if (view.kind === "search") {
    const search = savedSearchOf(view.id);
    return search ? queryOfSaved(search) : { q: "" };
  }
  return view.kind === "feed" ? { feed_id: view.id } : { category_id: view.id };
}

/** What "mark all as read" covers in a view. */
export function viewScope(view: View) {
  const { filter, q, feed_id, category_id, label_id } = viewQuery(view);
  const source = { q, feed_id, category_id, label_id };
  return filter && filter !== "read" && (q || isPicked(view)) ? { ...source, filter } : source;
}

/** Where to start: someone who only saves pages never has anything unread. */
export const homePath = () => (feeds.value.length === 0 && tally.value.saved > 0 ? "/saved" : "/unread");
