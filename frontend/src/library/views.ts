import { Inbox, Library, type LucideIcon, Star } from "lucide-preact";
import type { ListQuery } from "../api/types";
import { t } from "../i18n";
import { tally, unreadByFolder, unreadInFeed, unreadTotal } from "./counts";
import { feedsById, folders } from "./feeds";

/** A view is one way into the library: what the sidebar lists and the middle pane shows. */

interface Collection {
  icon: LucideIcon;
  filter: "unread" | "favorites" | "all";
  /** The letter that follows `g`. */
  key: string;
  count(): number;
}

/** The views above the folders, in order. Each has its name as its address. */
export const COLLECTIONS = {
  unread: { icon: Inbox, filter: "unread", key: "u", count: () => unreadTotal.value },
  favourites: { icon: Star, filter: "favorites", key: "s", count: () => tally.value.favourites },
  all: { icon: Library, filter: "all", key: "a", count: () => 0 },
} satisfies Record<string, Collection>;

export type CollectionName = keyof typeof COLLECTIONS;
export type View = { kind: CollectionName; id?: undefined } | { kind: "folder" | "feed"; id: number };

export const collectionNames = Object.keys(COLLECTIONS) as CollectionName[];

export const viewKey = ({ kind, id }: View) => (id === undefined ? kind : `${kind}:${id}`);
export const viewPath = ({ kind, id }: View) => (id === undefined ? `/${kind}` : `/${kind}/${id}`);

/** Undefined for a feed or folder that does not exist. */
export function viewName(view: View): string | undefined {
  if (view.id === undefined) return t().views[view.kind];
  if (view.kind === "feed") return feedsById.value.get(view.id)?.name;
  return folders.value.find(({ id }) => id === view.id)?.name;
}

export function viewCount(view: View): number {
  if (view.id === undefined) return COLLECTIONS[view.kind].count();
  return view.kind === "feed" ? unreadInFeed(view.id) : (unreadByFolder.value.get(view.id) ?? 0);
}

export function viewQuery(view: View): Pick<ListQuery, "filter" | "feed_id" | "category_id"> {
  if (view.id === undefined) return { filter: COLLECTIONS[view.kind].filter };
  return view.kind === "feed" ? { feed_id: view.id } : { category_id: view.id };
}

/** What "mark all as read" covers in a view. */
export function viewScope(view: View) {
  const { filter, ...source } = viewQuery(view);
  return filter === "favorites" ? { filter } : source;
}
